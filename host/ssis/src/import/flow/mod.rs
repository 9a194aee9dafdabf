//! Data flows whose components form chains, each from one source to one destination.

mod components;
mod ends;
mod flat_file;
mod stream;
mod transforms;

use self::components::{Chain, Component, Kind};
use self::stream::Stream;
use super::expression::Setting;
use super::names::{self, Unique};
use super::translator::{Converted, Obstacle, Overrides, Translator};
use super::xml::Element;
use super::yaml::{Map, map};

impl<'a> Translator<'a> {
    pub fn data_flow(&mut self, pipeline: Element<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let mut chains = components::chains(pipeline)?;
        for idle in chains.extract_if(.., |chain| chain.destination.is_none() && chain.transforms.is_empty()) {
            self.differs(format!("The rows of {} go nowhere, so they are not read.", idle.source.name()));
        }
        if let [only] = &chains[..] {
            return self.chain(only, overrides);
        }
        let (mut steps, mut taken) = (Vec::new(), Unique::default());
        for chain in &chains {
            let mut step = map! {"name" => taken.take(&names::step(chain.destination.unwrap_or(chain.source).name()))};
            step.extend(self.chain(chain, overrides)?);
            steps.push(step);
        }
        let mut keys = Map::default();
        keys.maybe("parallel", (!steps.is_empty()).then_some(true));
        Ok(keys.with("steps", steps))
    }

    fn chain(&mut self, chain: &Chain<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let within = |component: &Component<'a>| {
            let name = component.name();
            move |Obstacle(cause)| Obstacle(format!("{name}: {cause}"))
        };
        let mut stream = Stream::default();
        let from = self.source(&chain.source, &mut stream, overrides).map_err(within(&chain.source))?;
        for component in &chain.transforms {
            self.transform(component, &mut stream, overrides).map_err(within(component))?;
        }
        let to = match &chain.destination {
            Some(last) if last.kind == Kind::Recordset => {
                return self.recordset(chain, last, from, &stream).map_err(within(last));
            }
            Some(last) => self.destination(last, &mut stream, overrides).map_err(within(last))?,
            None => {
                self.differs(
                    "SSIS counted its rows and discarded them. A flow needs a destination, so they go to a file.",
                );
                let file = format!("discarded/{}.jsonl", names::file(chain.source.name()));
                let path = self.path_of_formula("discarded", None, &file)?;
                map! {"jsonl" => self.file(&path, true)?}
            }
        };
        if chain.components().any(Component::tolerates_bad_rows) {
            self.differs("SSIS passed over bad values or rows here. One now fails the step, unless you add `rejects`.");
        }
        let mut flow = map! {"from" => from};
        flow.maybe("through", Some(stream.through));
        flow.set("to", to);
        let Some((&first, others)) = stream.counters.split_first() else { return Ok(map! {"flow" => flow}) };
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
        if !is_whole || !chain.transforms.is_empty() || chain.source.kind == Kind::FlatFileSource {
            return Err("only all the columns of a query can go into a variable".into());
        }
        Ok(from.with("into", self.target(last.element.property("VariableName"))?))
    }

    /// A component's property, or the expression that the task has for it.
    fn property(&mut self, component: &Component<'a>, name: &str, overrides: &mut Overrides<'a>) -> Converted<Setting> {
        self.setting(component.formula(name, overrides), component.element.property(name))
    }
}
