//! Gives QuickJS a function table of its own, which halves the cost of an instance.
//!
//! QuickJS and the bindings are linked as two libraries that fill an imported table, and wasmtime then writes each of
//! their 800 entries for each instance. A table that a module defines itself, and fills from a constant offset, is
//! written only where it is used. So QuickJS defines the table, and the bindings import it from there.

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{
    Component, ConstExpr, ElementSection, ExportKind, ExportSection, ImportSection, InstanceSection, Module, ModuleArg,
    ModuleSection, TableSection,
};
use wasmparser::{ElementKind, ImportSectionReader, Instance, Payload, TableType};

use crate::sections::sections;

// The modules, in the order in which the linker writes them.
const MAIN: u32 = 0;
const QUICKJS: u32 = 2;
const BINDINGS: u32 = 3;

const TABLE: &str = "__indirect_function_table";
const TABLE_OWNER: &str = "quickjs";
/// QuickJS is the first library, and entry 0 is the null pointer.
const QUICKJS_TABLE_BASE: i32 = 1;

pub fn apply(component: &[u8]) -> Result<Vec<u8>> {
    let mut out = Component::new();
    let (mut modules, mut instances) = (0, 0);
    let (mut table, mut quickjs) = (None, None);
    for section in sections(component)? {
        match section.payload {
            Payload::ModuleSection { .. } => {
                let module = section.raw.data;
                match modules {
                    QUICKJS => out.section(&ModuleSection(&defining_table(module, table.context("no table")?)?)),
                    BINDINGS => out.section(&ModuleSection(&importing_table(module)?)),
                    _ => out.section(&section.raw),
                };
                if modules == MAIN {
                    table = table_of(module)?;
                }
                modules += 1;
            }
            Payload::InstanceSection(reader) => {
                let mut written = InstanceSection::new();
                for instance in reader {
                    let instance = instance?;
                    if let Instance::Instantiate { module_index: QUICKJS, .. } = instance {
                        quickjs = Some(instances);
                    }
                    write_instance(&mut written, instance, quickjs)?;
                    instances += 1;
                }
                out.section(&written);
            }
            _ => _ = out.section(&section.raw),
        }
    }
    Ok(out.finish())
}

fn table_of(module: &[u8]) -> Result<Option<TableType>> {
    for section in sections(module)? {
        if let Payload::TableSection(tables) = section.payload {
            return Ok(tables.into_iter().next().transpose()?.map(|table| table.ty));
        }
    }
    Ok(None)
}

fn write_instance(section: &mut InstanceSection, instance: Instance, quickjs: Option<u32>) -> Result<()> {
    match instance {
        Instance::Instantiate { module_index, args } => {
            let mut args: Vec<_> = args.iter().map(|arg| (arg.name, ModuleArg::Instance(arg.index))).collect();
            if module_index == BINDINGS {
                args.push((TABLE_OWNER, ModuleArg::Instance(quickjs.context("the bindings come before QuickJS")?)));
            }
            section.instantiate(module_index, args);
        }
        Instance::FromExports(exports) => {
            section.export_items(exports.iter().map(|export| (export.name, export.kind.into(), export.index)));
        }
    }
    Ok(())
}

fn defining_table(module: &[u8], table: TableType) -> Result<Module> {
    let mut out = Module::new();
    for section in sections(module)? {
        match section.payload {
            Payload::ImportSection(imports) => out.section(&with_table_from(imports, None)?),
            Payload::FunctionSection(_) => {
                out.section(&section.raw).section(TableSection::new().table(RoundtripReencoder.table_type(table)?))
            }
            Payload::ExportSection(reader) => {
                let mut exports = ExportSection::new();
                RoundtripReencoder.parse_export_section(&mut exports, reader)?;
                out.section(exports.export(TABLE, ExportKind::Table, 0))
            }
            Payload::ElementSection(reader) => {
                ensure!(reader.count() == 1, "QuickJS has several element segments");
                let segment = reader.into_iter().next().context("no segment")??;
                let ElementKind::Active { .. } = segment.kind else { bail!("QuickJS's elements are not active") };
                let functions = RoundtripReencoder.element_items(segment.items)?;
                out.section(ElementSection::new().active(None, &ConstExpr::i32_const(QUICKJS_TABLE_BASE), functions))
            }
            _ => out.section(&section.raw),
        };
    }
    Ok(out)
}

fn importing_table(module: &[u8]) -> Result<Module> {
    let mut out = Module::new();
    for section in sections(module)? {
        match section.payload {
            Payload::ImportSection(imports) => out.section(&with_table_from(imports, Some(TABLE_OWNER))?),
            _ => out.section(&section.raw),
        };
    }
    Ok(out)
}

/// The same imports, with the table taken from `owner`, or left out.
fn with_table_from(imports: ImportSectionReader, owner: Option<&str>) -> Result<ImportSection> {
    let mut out = ImportSection::new();
    for import in imports.into_imports() {
        let import = import?;
        if let Some(module) = if import.name == TABLE { owner } else { Some(import.module) } {
            out.import(module, import.name, RoundtripReencoder.entity_type(import.ty)?);
        }
    }
    Ok(out)
}
