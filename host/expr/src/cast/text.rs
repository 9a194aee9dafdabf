//! Casts to strings and to the long text types.

use encoding_rs::Encoding;

use super::{Target, binary, date_text, refusal};
use crate::error::Outcome;
use crate::operand::{shortest_single, text_length};
use crate::types::Type;
use crate::value::Value;

pub(super) fn to_text(value: &Value, from: Type, target: &Target) -> Outcome<Value> {
    let ty = target.ty;
    let result = match value {
        Value::String(_) => value.clone(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Double(single) if from == Type::R4 => Value::Double(shortest_single(*single)).to_string().into(),
        Value::DateTime(moment) => date_text::format(*moment, from).into(),
        Value::Bytes(bytes) if ty.is_string() => binary::hex(bytes).into(),
        Value::Bytes(bytes) => {
            let encoding = if ty == Type::NText { encoding_rs::UTF_16LE } else { encoding_rs::UTF_8 };
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
            text.ok_or_else(|| refusal(value, ty, &format!("it is not {}", encoding.name())))?.as_ref().into()
        }
        number => number.to_string().into(),
    };
    let length = match target.code_page {
        Some(page) => encoded_length(result.text(), page)
            .ok_or_else(|| refusal(value, ty, &format!("code page {page} lacks one of its characters")))?,
        None => text_length(result.text()),
    };
    match target.length {
        Some(limit) if length > limit as usize => {
            Err(refusal(value, ty, &format!("it would be truncated to length {limit}"))
                .with_hint("give the cast a greater length; LEFT cuts text on purpose"))
        }
        _ => Ok(result),
    }
}

/// `None` if the code page cannot hold the text. One that is not known here is taken to hold ASCII.
fn encoded_length(text: &str, code_page: u16) -> Option<usize> {
    if text.is_ascii() {
        return Some(text.len());
    }
    let encoding = match code_page {
        65001 => encoding_rs::UTF_8,
        932 => encoding_rs::SHIFT_JIS,
        936 => encoding_rs::GBK,
        949 => encoding_rs::EUC_KR,
        950 => encoding_rs::BIG5,
        28591..=28606 => Encoding::for_label(format!("iso-8859-{}", code_page - 28590).as_bytes())?,
        _ => Encoding::for_label(format!("windows-{code_page}").as_bytes())?,
    };
    let (bytes, _, lacks_some) = encoding.encode(text);
    (!lacks_some).then_some(bytes.len())
}
