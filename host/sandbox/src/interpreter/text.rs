//! Bytes to text and back.

use encoding_rs::{DecoderResult, Encoding};
use wasmtime::component::Resource;
use wasmtime::{Result, format_err};

use super::bindings::text::{self, Mark};
use super::check_size;
use crate::host::Host;

pub struct Decoder {
    /// Gone after the last bytes, since encoding_rs panics if it is used again.
    inner: Option<encoding_rs::Decoder>,
    strict: bool,
    /// The last piece ended with CR, so an LF that starts the next one ends no further line.
    after_return: bool,
}

impl text::Host for Host {
    fn new_decoder(&mut self, label: String, mark: Mark, strict: bool) -> Result<Option<(Resource<Decoder>, String)>> {
        let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else { return Ok(None) };
        let inner = match mark {
            Mark::Obey => encoding.new_decoder(),
            Mark::Drop => encoding.new_decoder_with_bom_removal(),
            Mark::Keep => encoding.new_decoder_without_bom_handling(),
        };
        Ok(Some((
            self.table.push(Decoder { inner: Some(inner), strict, after_return: false })?,
            encoding.name().to_owned(),
        )))
    }

    fn encode(&mut self, text: String) -> Result<Vec<u8>> {
        Ok(text.into_bytes())
    }
}

impl text::HostDecoder for Host {
    fn decode(&mut self, decoder: Resource<Decoder>, bytes: Vec<u8>, last: bool) -> Result<Option<String>> {
        check_size("a piece of text to decode", bytes.len())?;
        let decoder = self.table.get_mut(&decoder)?;
        let mut inner = decoder.inner.take().ok_or_else(|| format_err!("a decoder was used after its end"))?;
        let mut text = String::with_capacity(inner.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        if !decoder.strict {
            // With room for the worst case, it reads everything.
            let _ = inner.decode_to_string(&bytes, &mut text, last);
        } else if inner.decode_to_string_without_replacement(&bytes, &mut text, last).0 != DecoderResult::InputEmpty {
            return Ok(None);
        }
        decoder.inner = (!last).then_some(inner);
        Ok(Some(text))
    }

    fn decode_lines(&mut self, decoder: Resource<Decoder>, bytes: Vec<u8>, last: bool) -> Result<Option<String>> {
        let Some(text) = self.decode(Resource::new_borrow(decoder.rep()), bytes, last)? else { return Ok(None) };
        let after_return = std::mem::replace(&mut self.table.get_mut(&decoder)?.after_return, text.ends_with('\r'));
        let text = text.strip_prefix('\n').filter(|_| after_return).unwrap_or(&text);
        Ok(Some(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }))
    }

    fn drop(&mut self, decoder: Resource<Decoder>) -> Result<()> {
        self.table.delete(decoder)?;
        Ok(())
    }
}
