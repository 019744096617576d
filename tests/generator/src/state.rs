//! What the generator knows at a point in the program: the names in scope, and how often the point runs.

use fastrand::Rng;

/// The most times that one point may run, for each run of its function.
const TOP_LEVEL_REPEATS: usize = 1500;
pub const FUNCTION_REPEATS: usize = 24;
/// The most steps that one call site may cost in all.
const CALL_STEPS: usize = 40_000;

/// What a value is meant to be. Mistakes put other things there on purpose, but nothing that can grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Float,
    /// Int or Float.
    Num,
    Bool,
    /// Never empty.
    Str,
    /// A List of numbers, never empty.
    Ints,
    /// A List of `Ints`, never empty.
    Grid,
    /// A Map of Ints, with changing keys.
    Table,
    /// A Map with the keys `n`, `x`, `name` and `items`.
    Rec,
    Any,
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        use Type::*;
        [Int, Float, Num, Bool, Str, Ints, Grid, Table, Rec, Any].into_iter().find(|ty| ty.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["int", "float", "num", "bool", "str", "ints", "grid", "table", "rec", "any"][self as usize]
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub mutable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// About how many steps a call takes.
    pub cost: usize,
}

/// Everything that a closing brace restores.
#[derive(Clone)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// Where this block's own variables start.
    pub first_own: usize,
    pub functions: Vec<Function>,
    /// How often this point runs, and how often it may.
    pub repeats: usize,
    pub most_repeats: usize,
    pub in_loop: bool,
    pub returns: Option<Type>,
    /// Only arithmetic is wanted, such as a Stream Kernel can hold.
    pub pure: bool,
    /// How much deeper blocks and expressions may nest.
    pub block_room: usize,
    pub expression_room: usize,
}

impl Scope {
    pub fn of_file() -> Scope {
        Scope {
            variables: Vec::new(),
            first_own: 0,
            functions: Vec::new(),
            repeats: 1,
            most_repeats: TOP_LEVEL_REPEATS,
            in_loop: false,
            returns: None,
            pure: false,
            block_room: 3,
            expression_room: 3,
        }
    }
}

pub struct Generator {
    pub rng: Rng,
    pub scope: Scope,
    outer: Vec<Scope>,
    /// Of a thousand choices, how many are likely to raise an error.
    pub risk: usize,
    /// Steps generated so far, each counted as often as it runs.
    pub steps: usize,
    /// The built-ins that the program has replaced.
    pub rebound: Vec<&'static str>,
    names: usize,
    taste: u64,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut rng = Rng::with_seed(seed);
        let risk = [0, 4, 12, 30, 70][rng.usize(..5)];
        let taste = rng.u64(..);
        Generator {
            rng,
            scope: Scope::of_file(),
            outer: Vec::new(),
            risk,
            steps: 0,
            rebound: Vec::new(),
            names: 0,
            taste,
        }
    }

    pub fn open(&mut self) {
        self.outer.push(self.scope.clone());
        self.scope.first_own = self.scope.variables.len();
    }

    pub fn close(&mut self) {
        self.scope = self.outer.pop().expect("a template closes only the braces that it opened");
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.rng.usize(..100) < chance
    }

    pub fn takes_risk(&mut self) -> bool {
        self.rng.usize(..1000) < self.risk
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Each program prefers its own third of a table, and so holds combinations that an even mix rarely has.
    pub fn favourite(&mut self, table: &[&'static str]) -> &'static str {
        loop {
            let index = self.rng.usize(..table.len());
            if Rng::with_seed(self.taste ^ (index * 1009 + table.len()) as u64).u8(..3) == 0
                || self.percent(25)
            {
                return table[index];
            }
        }
    }

    pub fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, name: &str, ty: Type, mutable: bool) {
        self.scope.variables.push(Variable { name: name.into(), ty, mutable });
    }

    /// The variables that no inner one hides, outermost first.
    pub fn visible(&self) -> Vec<Variable> {
        let all = &self.scope.variables;
        let unhidden =
            |&(at, each): &(usize, &Variable)| all[at + 1..].iter().all(|inner| inner.name != each.name);
        all.iter().enumerate().filter(unhidden).map(|(_, each)| each.clone()).collect()
    }

    /// Inner variables are the likeliest, so that loop variables and parameters get used.
    pub fn variable(&mut self, ty: Type, mutable: bool) -> Option<String> {
        let mut found = self.visible();
        found.retain(|each| each.ty == ty && (each.mutable || !mutable));
        let innermost = found.last()?.name.clone();
        Some(if self.percent(50) { innermost } else { self.pick(&found).name })
    }

    /// A function that is cheap enough to call here.
    pub fn function(&mut self, fits: impl Fn(&Function) -> bool) -> Option<Function> {
        let room = CALL_STEPS * self.scope.most_repeats / TOP_LEVEL_REPEATS / self.scope.repeats;
        let found: Vec<_> =
            self.scope.functions.iter().filter(|f| f.cost <= room && fits(f)).cloned().collect();
        let function = (!found.is_empty()).then(|| self.pick(&found))?;
        self.steps += function.cost * self.scope.repeats;
        Some(function)
    }

    /// A count for a loop that starts here.
    pub fn count(&mut self) -> usize {
        let room = (self.scope.most_repeats / self.scope.repeats).max(1);
        match self.rng.u8(..20) {
            0 => self.rng.usize(..2),
            1..=4 => self.rng.usize(room.div_ceil(4)..=room),
            5..=9 => self.rng.usize(1..=room.min(60)),
            _ => self.rng.usize(2..8).min(room),
        }
    }
}
