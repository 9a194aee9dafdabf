//! Data flows. Each chain from a source to a destination becomes a `flow`.

mod branches;
mod chains;
mod components;
mod ends;
mod flat_file;
mod lookup;
mod stream;
mod transforms;

use std::collections::HashSet;

use self::chains::Chain;
use self::components::{Component, IGNORE, Kind, REDIRECT};
use self::stream::Stream;
use super::expression::Setting;
use super::locale;
use super::names::{self, Unique};
use super::translator::{Converted, Obstacle, Overrides, Translator};
use super::xml::Element;
use super::yaml::{Map, map};

impl<'a> Translator<'a> {
    pub fn data_flow(&mut self, pipeline: Element<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let (mut chains, without_rows) = chains::chains(pipeline)?;
        without_rows.iter().for_each(|name| self.differs(format!("{name} gets no rows, and is left out.")));
        let idle: Vec<_> = chains.extract_if(.., |chain| chain.is_idle()).collect();
        let read: HashSet<u32> = chains.iter().map(|chain| chain.source.element.number()).collect();
        for source in idle.iter().map(|chain| chain.source).filter(|own| !read.contains(&own.element.number())) {
            self.differs(format!("The rows of {} go nowhere, so they are not read.", source.name()));
        }
        if let [only] = &chains[..] {
            return self.chain(only, &mut Stream::default(), overrides);
        }
        let (mut steps, mut footprints, mut taken) = (Vec::new(), Vec::new(), Unique::default());
        let mut ends = HashSet::new();
        for chain in &chains {
            let (last, mut stream) = (chain.last(), Stream::default());
            stream.follows_others = !ends.insert(last.element.number());
            let mut pairs = chain.components().zip(chain.components().skip(1));
            let merged = pairs.find(|(_, next)| next.kind == Kind::UnionAll);
            let name = merged.map_or(last.name().into(), |(own, _)| format!("{} to {}", own.name(), last.name()));
            let mut step = map! {"name" => taken.take(&names::step(&name))};
            step.extend(self.chain(chain, &mut stream, overrides)?);
            steps.push(step);
            footprints.push(stream.footprint);
        }
        let mut keys = Map::default();
        if branches::are_joined(&chains) {
            branches::check(&chains, &footprints)?;
            self.differs(
                "Its rows branched or merged. Each way is now a flow that reads its source and commits, one after \
                 another, so what they read must not change meanwhile.",
            );
        } else {
            keys.maybe("parallel", (!steps.is_empty()).then_some(true));
        }
        Ok(keys.with("steps", steps))
    }

    /// Does a component's part in its own locale, and names it in an obstacle.
    fn within<T>(&mut self, component: &Component<'a>, work: impl FnOnce(&mut Self) -> Converted<T>) -> Converted<T> {
        let outer = self.around.locale;
        self.around.locale = locale::of(component.element).or(outer);
        let done = work(self).map_err(|Obstacle(cause)| Obstacle(format!("{}: {cause}", component.name())));
        self.around.locale = outer;
        done
    }

    fn chain(&mut self, chain: &Chain<'a>, stream: &mut Stream<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let conversions = chain.transforms.iter().filter(|component| component.kind == Kind::DataConversion);
        stream.converts_to_fractions = conversions.flat_map(Component::output_columns).any(flat_file::has_fraction);
        let from = self.within(&chain.source, |own| own.source(&chain.source, stream, overrides))?;
        for component in &chain.transforms {
            self.within(component, |own| own.transform(component, stream, overrides))?;
        }
        let to = match &chain.destination {
            Some(last) if last.kind == Kind::Recordset => {
                return self.within(last, |own| own.recordset(chain, last, from, stream));
            }
            Some(last) => self.within(last, |own| own.destination(last, stream, overrides))?,
            None => {
                self.differs(
                    "SSIS counted its rows and discarded them. A flow needs a destination, so they go to a file.",
                );
                let file = format!("discarded/{}.jsonl", names::file(chain.last().name()));
                let path = self.path_of_formula("discarded", None, &file)?;
                map! {"jsonl" => self.file(&path, true)?}
            }
        };
        // A lookup's own dispositions are about matches, and are translated.
        let any = |wanted| chain.components().any(|own| own.kind != Kind::Lookup && own.has_disposition(wanted));
        match chain.rejects {
            None if any(IGNORE) || any(REDIRECT) => {
                self.differs(
                    "SSIS passed over bad values or rows here. One now fails the step, unless you add `rejects`.",
                );
            }
            Some(_) if any(IGNORE) => self.differs("SSIS made some bad values null here. Their rows are now rejected."),
            _ => {}
        }
        let mut flow = map! {"from" => from};
        flow.maybe("through", Some(std::mem::take(&mut stream.through)));
        flow.set("to", to);
        flow.maybe("rejects", chain.rejects.map(|file| self.within(&file, |own| own.rejects(&file))).transpose()?);
        let Some((&first, others)) = stream.counters.split_first() else { return Ok(map! {"flow" => flow}) };
        if chain.rejects.is_some() {
            self.differs("Its Row Count no longer counts the rows that are rejected after it.");
        }
        let (first, all) = (&self.scope.all[first], &self.scope.all);
        flow.set("count_into", first.listed_name());
        if others.is_empty() {
            return Ok(map! {"flow" => flow});
        }
        let copies: Vec<_> =
            others.iter().map(|index| format!("{} = {}", all[*index].reference(), first.reference())).collect();
        Ok(map! {"steps" => vec![map! {"name" => "Rows", "flow" => flow}, map! {"name" => "Counts", "set" => copies}]})
    }

    /// A query straight into an Object variable is a `sql` step.
    fn recordset(&mut self, chain: &Chain<'a>, last: &Component<'a>, from: Map, stream: &Stream<'a>) -> Converted<Map> {
        let kept = last.input_columns().into_iter().map(|column| stream.name(column.attribute("lineageId")));
        let is_whole = kept.collect::<Converted<Vec<_>>>()?.iter().eq(stream.names());
        if !is_whole
            || chain.rejects.is_some()
            || !chain.transforms.is_empty()
            || chain.source.kind == Kind::FlatFileSource
        {
            return Err("only all the columns of a query can go into a variable".into());
        }
        Ok(from.with("into", self.target(last.element.property("VariableName"))?))
    }

    /// A component's property, or the expression that the task has for it.
    fn property(&mut self, component: &Component<'a>, name: &str, overrides: &mut Overrides<'a>) -> Converted<Setting> {
        self.setting(component.formula(name, overrides), component.element.property(name))
    }
}
