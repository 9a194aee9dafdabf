//! Random packages. A step's name tells the checks about it: `q` for one whose errors do not propagate, and `cN` at
//! its end for one with `max_concurrent: N`.

use serde_json::{Value, json};

/// SplitMix64.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ (mixed >> 31)) % limit
    }

    fn one_in(&mut self, odds: u64) -> bool {
        self.below(odds) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Wild,
    /// Succeeds, with variables that do not depend on timing.
    Orderly,
}

const VARIABLES: [&str; 3] = ["a", "b", "c"];

struct Generator<'a> {
    dice: &'a mut Dice,
    wild: bool,
    names: u32,
}

pub fn package(dice: &mut Dice, style: Style) -> Value {
    let mut generator = Generator { dice, wild: style == Style::Wild, names: 0 };
    let mut package = json!({"name": "p", "variables": {"a": 0, "b": 0, "c": {"value": 0, "notify": true}}});
    generator.fill(&mut package, 3);
    if generator.wild {
        package["max_errors"] = json!(1 + generator.dice.below(20));
        generator.handlers(&mut package, 2);
    }
    package
}

impl Generator<'_> {
    fn steps(&mut self, depth: u32) -> Value {
        let mut steps: Vec<Value> = Vec::new();
        for _ in 0..1 + self.dice.below(3) {
            let mut step = self.step(depth);
            if !steps.is_empty() && self.dice.one_in(3) {
                step["after"] = (0..self.dice.below(3)).map(|_| self.constraint(&steps)).collect();
                step["join"] = json!(if self.wild && self.dice.one_in(2) { "any" } else { "all" });
            }
            steps.push(step);
        }
        steps.into()
    }

    fn constraint(&mut self, earlier: &[Value]) -> Value {
        let mut constraint = json!({"step": earlier[self.dice.below(earlier.len() as u64) as usize]["name"]});
        constraint["result"] = json!(self.dice.pick(&["success", "success", "completion", "failure"]));
        if self.wild && self.dice.one_in(4) {
            constraint[self.dice.pick(&["when", "or_when"])] =
                json!(self.dice.pick(&["@a > 1", "@b == 0", "1 / @c > 0"]));
        }
        constraint
    }

    fn fill(&mut self, container: &mut Value, depth: u32) {
        container["parallel"] = json!(self.dice.one_in(2));
        container["steps"] = self.steps(depth - 1);
    }

    fn step(&mut self, depth: u32) -> Value {
        self.names += 1;
        let mut name = format!("s{}", self.names);
        let mut step = if depth > 0 && self.dice.one_in(2) { self.container(depth) } else { self.task() };
        if self.dice.one_in(12) {
            step["disabled"] = json!(true);
        }
        if self.wild {
            self.misfortunes(&mut step, depth);
            if self.dice.one_in(6) {
                name.push('q');
                step["propagate_errors"] = json!(false);
            }
        }
        if step["steps"].is_array() && self.dice.one_in(2) {
            let most = 1 + self.dice.below(2);
            name += &format!("c{most}");
            step["max_concurrent"] = json!(most);
        }
        step["name"] = json!(name);
        step
    }

    fn task(&mut self) -> Value {
        let variable = self.dice.pick(&VARIABLES);
        if self.dice.one_in(4) {
            return json!({"set": format!("@{variable} = @{variable} + 3")});
        }
        let write = [variable, self.dice.pick(&VARIABLES)];
        let orderly = ["sleep", "bump", "bump"];
        let wild =
            ["sleep", "sleep", "bump", "bump", "warn", "warn", "error", "flaky", "throw", "report", "poll", "hang"];
        let actions = (0..self.dice.below(4)).map(|_| match self.dice.pick(if self.wild { &wild } else { &orderly }) {
            "sleep" => format!("sleep {}", self.dice.below(150)),
            "bump" => format!("bump {}", self.dice.pick(&write)),
            other => other.to_owned(),
        });
        json!({"js": actions.collect::<Vec<_>>().join(";"), "write": write})
    }

    fn container(&mut self, depth: u32) -> Value {
        let (passes, index) = (self.dice.below(4), format!("i{}", self.names));
        let mut container = match self.dice.below(4) {
            0 => {
                json!({"for": {"init": format!("@{index} = 0"), "while": format!("@{index} < {passes}"), "next": format!("@{index} = @{index} + 1")}})
            }
            1 => json!({"foreach": {"items": (0..passes).collect::<Vec<_>>(), "into": index}}),
            2 => json!({"foreach": {"items": (0..passes).collect::<Vec<_>>(), "into": index, "concurrent": 2}}),
            _ => json!({}),
        };
        container["variables"] = json!({index.clone(): 0});
        self.fill(&mut container, depth);
        let uses_index = json!({"name": "sum", "set": format!("@a = @a + 10 * @{index}")});
        container["steps"].as_array_mut().unwrap().push(uses_index);
        if self.wild {
            container["absorb_stops"] = json!(self.dice.one_in(3));
            container["on_max_errors"] = json!(self.dice.pick(&["continue", "continue", "halt"]));
        } else if self.dice.one_in(3) {
            container["retry"] = json!({"times": 1});
        }
        container
    }

    fn misfortunes(&mut self, step: &mut Value, depth: u32) {
        let time = format!("{}ms", 1 + self.dice.below(200));
        let settings = [
            (2, "max_errors", json!(1 + self.dice.below(5))),
            (4, "retry", json!({"times": self.dice.below(3), "initial": "30ms"})),
            (10, "retry", json!({"times": 1, "initial": "1ms", "attempt_timeout": time})),
            (6, "timeout", json!(time)),
            (10, "stop_when", json!(self.dice.pick(&["TRUE", "@b > 0", "1 / @a > 0"]))),
            (12, "fail_parent", json!(true)),
            (20, "fail_package", json!(true)),
            (12, "force_result", json!(self.dice.pick(&["success", "failure"]))),
            (12, "if", json!(self.dice.pick(&["@a < 3", "1 / @b > 0"]))),
        ];
        for (odds, key, value) in settings {
            if self.dice.one_in(odds) {
                step[key] = value;
            }
        }
        if depth > 0 && self.dice.one_in(3) {
            self.handlers(step, depth);
        }
    }

    fn handlers(&mut self, step: &mut Value, depth: u32) {
        let events = ["error", "warning", "warning", "task_failed", "pre_execute", "post_execute", "variable_changed"];
        step["handlers"] = json!({self.dice.pick(&events): self.steps(depth.min(2) - 1)});
        if self.dice.one_in(2) {
            step["finally"] = self.steps(0);
        }
    }
}
