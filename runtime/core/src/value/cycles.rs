//! Frees cycles by trial deletion: whatever is held only by objects that cells lead to is garbage.

use super::{Items, Value, cell, tag};
use hashbrown::HashMap;

const MIN_CELLS: usize = 4096;

thread_local! {
    static DUE_AT: std::cell::Cell<usize> = const { std::cell::Cell::new(MIN_CELLS) };
}

#[inline]
pub(super) fn collect_if_due(cells: usize) {
    if cells >= DUE_AT.get() {
        collect_cycles();
    }
}

/// Visits each value that `object` holds and that could lead to a cell, and counts all that it holds.
fn trace(object: &Value, visit: &mut dyn FnMut(&Value)) -> usize {
    let mut seen = 1;
    let mut visit = |child: &Value| {
        seen += 1;
        if matches!(child.tag(), tag::LIST | tag::SHAPED..=tag::RECORD | tag::CLOSURE..=tag::NATIVE_FUNCTION)
        {
            visit(child);
        }
    };
    if let Some(cell) = object.as_cell() {
        visit(&cell.get());
    } else if let Some(Items::Values(items)) = object.as_list().map(|list| list.items()) {
        items.iter().for_each(visit);
    } else if let Some(fields) = object.as_fields() {
        fields.iter().for_each(|(_, value)| visit(value));
    } else if let Some(closure) = object.as_closure() {
        closure.captures.iter().for_each(visit);
    } else if let Some(stream) = object.as_stream() {
        stream.trace(&mut visit);
    } else if let Some(native) = object.as_any_native() {
        native.trace(&mut visit);
    }
    seen
}

/// Frees the values of this thread that only cycles keep alive.
#[cold]
pub fn collect_cycles() {
    let mut objects = cell::watched();
    let cells = objects.len();
    let mut places: HashMap<u64, usize> =
        objects.iter().enumerate().map(|(at, cell)| (cell.data, at)).collect();
    // `objects` itself holds one count on each.
    let mut inner_counts = vec![1; cells];
    let mut next = 0;
    while let Some(object) = objects.get(next).cloned() {
        trace(&object, &mut |child| {
            let place = *places.entry(child.data).or_insert_with(|| {
                objects.push(child.clone());
                inner_counts.push(1);
                objects.len() - 1
            });
            inner_counts[place] += 1;
        });
        next += 1;
    }

    let mut live: Vec<bool> =
        objects.iter().zip(inner_counts).map(|(it, inner)| it.count().get() > inner).collect();
    let mut pending: Vec<usize> = (0..objects.len()).filter(|&place| live[place]).collect();
    let mut live_work = 0;
    while let Some(place) = pending.pop() {
        live_work += trace(&objects[place], &mut |child| {
            let place = places[&child.data];
            if !std::mem::replace(&mut live[place], true) {
                pending.push(place);
            }
        });
    }

    let live_cells = live[..cells].iter().filter(|&&is_live| is_live).count();
    let dead_cells = objects[..cells].iter().zip(live).filter(|(_, is_live)| !is_live);
    dead_cells.filter_map(|(cell, _)| cell.as_cell()).for_each(|cell| drop(cell.replace(Value::NULL)));
    // Waiting in proportion to the live data keeps the total work linear.
    DUE_AT.set(live_cells + MIN_CELLS.max(live_work / 2));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unreachable_cycles_are_freed() {
        let cycle = || {
            let cell = Value::cell(Value::NULL);
            let closure = Value::closure(0, &mut [cell.clone()]);
            cell.as_cell().unwrap().replace(closure.clone());
            closure
        };
        let kept = cycle();
        drop(cycle());
        assert_eq!(cell::watched().len(), 2);
        collect_cycles();
        assert_eq!(cell::watched().len(), 1);
        assert_eq!(kept.as_closure().unwrap().captures[0].as_cell().unwrap().get().words(), kept.words());
    }
}
