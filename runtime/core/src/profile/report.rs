//! Turns the counters of points into those of the source's functions and lines.

use super::sampler::{STACKS, STRAY_SAMPLES, Stacks};
use super::{Nested, SESSION, Shared, Totals};
use crate::fault::Place;
use hashbrown::HashMap;
use hhy_format::Pos;
use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

/// A function where it is declared, or a builtin where it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: &'static str,
    pub place: Place,
}

/// What a point is in the source.
#[derive(Default)]
pub struct Location {
    pub place: Place,
    /// The entries that are active there, from the function that holds it to the innermost.
    pub around: Vec<Entry>,
    /// The entries of which each run of it makes one call.
    pub calls: Vec<Entry>,
}

/// An engine's knowledge of its points.
pub trait Atlas {
    fn locate(&mut self, point: u32) -> Location;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub calls: u64,
    pub samples: u64,
    pub bytes: u64,
    pub allocations: u64,
}

#[derive(Default)]
pub struct Profile {
    pub totals: Totals,
    pub total: Cost,
    /// In order of first use.
    pub entries: Vec<(Entry, Cost)>,
    /// Each with column 0.
    pub lines: Vec<(Place, Cost)>,
    /// Each outermost first, with its samples.
    pub stacks: Vec<(Vec<Entry>, u64)>,
}

/// The JIT's thread, and what comes before and between script code.
const RUNTIME: Entry =
    Entry { name: "<runtime>", place: Place { module: 0, pos: Pos { line: 0, column: 0 } } };

impl Cost {
    fn add(&mut self, other: Cost) {
        self.calls += other.calls;
        self.samples += other.samples;
        self.bytes += other.bytes;
        self.allocations += other.allocations;
    }
}

/// Sums by key, in the order in which the keys first come.
struct Tally<K> {
    rows: Vec<(K, Cost)>,
    index: HashMap<K, usize>,
}

impl<K: Copy + Eq + Hash> Tally<K> {
    fn new() -> Self {
        Tally { rows: Vec::new(), index: HashMap::new() }
    }

    fn add(&mut self, key: K, cost: Cost) {
        let row = *self.index.entry(key).or_insert_with(|| {
            self.rows.push((key, Cost::default()));
            self.rows.len() - 1
        });
        self.rows[row].1.add(cost);
    }

    fn into_rows(mut self) -> Vec<(K, Cost)> {
        self.rows.retain(|row| row.1 != Cost::default());
        self.rows
    }
}

struct Resolver<'a> {
    atlas: &'a mut dyn Atlas,
    runtime_point: u32,
    shared: &'a Shared,
}

impl Resolver<'_> {
    fn locate(&mut self, mut point: u32) -> Location {
        let mut names = Vec::new();
        while let Some(index) = point.checked_sub(self.runtime_point + 1) {
            let (outer, work) = self.shared.nested[index as usize];
            names.push(if let Nested::Builtin(builtin) = work { builtin.name() } else { "<stream-kernel>" });
            point = outer;
        }
        let mut location = match point == self.runtime_point {
            true => Location { around: vec![RUNTIME], ..Location::default() },
            false => self.atlas.locate(point),
        };
        for name in names.into_iter().rev() {
            location.calls = vec![Entry { name, place: location.place }];
            location.around.extend(&location.calls);
        }
        location
    }

    fn stacks(&mut self, Stacks { nodes, .. }: Stacks) -> Vec<(Vec<Entry>, u64)> {
        let (mut stacks, mut around) = (HashMap::<_, u64>::new(), HashMap::new());
        for leaf in nodes.iter().filter(|node| node.samples > 0) {
            let mut stack = Vec::new();
            for node in std::iter::successors(Some(leaf), |node| Some(&nodes[node.caller? as usize])) {
                stack.extend(
                    around.entry(node.point).or_insert_with(|| self.locate(node.point).around).iter().rev(),
                );
            }
            stack.reverse();
            *stacks.entry(stack).or_default() += leaf.samples;
        }
        stacks.into_iter().collect()
    }
}

/// What the run that was profiled did.
pub fn finish(atlas: &mut dyn Atlas) -> Profile {
    let Some(session) = SESSION.get() else { return Profile::default() };
    let shared = &*session.shared();
    let mut resolver = Resolver { atlas, runtime_point: session.points, shared };
    let (mut entries, mut lines) = (Tally::new(), Tally::new());
    let stray = Cost { samples: STRAY_SAMPLES.load(Relaxed), ..Cost::default() };
    let mut total = stray;
    for (track, point) in shared.tracks.iter().flat_map(|track| track.used().map(move |point| (track, point)))
    {
        let counter = &track.counters[point as usize];
        let calls = Cost { calls: counter.runs.load(Relaxed), ..Cost::default() };
        let (bytes, allocations) = (counter.bytes.load(Relaxed), counter.allocations.load(Relaxed));
        let spent = Cost { calls: 0, samples: counter.samples.load(Relaxed).into(), bytes, allocations };
        if calls == spent {
            continue;
        }
        let Location { place, around, calls: called } = resolver.locate(point);
        around.iter().for_each(|&entry| entries.add(entry, Cost::default()));
        called.iter().for_each(|&entry| entries.add(entry, calls));
        entries.add(around.last().copied().unwrap_or(RUNTIME), spent);
        if place.pos.line != 0 {
            lines.add(Place { pos: Pos { column: 0, ..place.pos }, ..place }, spent);
        }
        total.add(spent);
    }
    entries.add(RUNTIME, stray);
    let stacks = STACKS.lock().ok().and_then(|mut stacks| stacks.take());
    let mut stacks = stacks.map_or_else(Vec::new, |stacks| resolver.stacks(stacks));
    stacks.extend((stray.samples > 0).then(|| (vec![RUNTIME], stray.samples)));
    Profile { totals: shared.totals, total, entries: entries.into_rows(), lines: lines.into_rows(), stacks }
}
