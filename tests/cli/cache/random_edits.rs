//! Random edits, renames, deletions and link changes, checked against a model of the module tree.

use crate::support::{Sandbox, point};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const NAMES: [&str; 5] = ["a.hhy", "b.hhy", "c.hhy", "d.hhy", "e.hhy"];

/// Each name that is imported, with the file that it leads to and that file's text.
type View = BTreeMap<String, Option<(String, String)>>;

fn source(random: &mut fastrand::Rng, imports: usize) -> String {
    let import = |_| {
        format!(
            "try {{ import \"{}\" }} catch error {{ print(error.kind) }}\n",
            random.choice(NAMES).unwrap()
        )
    };
    (0..imports).map(import).collect::<String>() + &format!("print({})\n", random.u32(..))
}

fn view(sandbox: &Sandbox) -> View {
    let (mut view, mut pending) = (View::new(), vec!["app.hhy".to_owned()]);
    while let Some(name) = pending.pop() {
        view.entry(name.clone()).or_insert_with(|| {
            let (file, text) =
                (sandbox.path(&name).canonicalize().ok()?, fs::read_to_string(sandbox.path(&name)).ok()?);
            pending.extend(text.split('"').skip(1).step_by(2).map(String::from));
            Some((file.file_name()?.to_str()?.into(), text))
        });
    }
    view
}

/// The names whose meaning differs, and the files that they lead or led to.
fn causes(then: &View, now: &View) -> BTreeSet<String> {
    let changed =
        then.iter().filter_map(|(name, old)| Some((name, old, now.get(name).filter(|new| *new != old)?)));
    changed
        .flat_map(|(name, old, new)| old.iter().chain(new).map(|file| file.0.clone()).chain([name.clone()]))
        .collect()
}

#[test]
fn a_cached_run_equals_an_uncached_one_and_explain_is_right() {
    for seed in 0..4 {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(seed));
        ["app.hhy"].iter().chain(&NAMES).for_each(|name| sandbox.write(name, source(&mut random, 2)));
        sandbox.run_cached().exits(0);
        let mut history = vec![view(&sandbox)];
        for step in 0..40 {
            let [one, other] = [(); 2].map(|()| random.choice(NAMES).unwrap());
            match random.u8(..8) {
                0 => sandbox.write("app.hhy", source(&mut random, 3)),
                1 => _ = fs::remove_file(sandbox.path(one)),
                2 => _ = fs::rename(sandbox.path(one), sandbox.path(other)),
                3 | 4 if one != other && !sandbox.path(other).is_symlink() => {
                    point(&sandbox.path(one), other)
                }
                _ => {
                    _ = fs::remove_file(sandbox.path(one));
                    sandbox.write(one, source(&mut random, 2));
                }
            }
            // A link that was renamed onto its target is a loop, which the model does not know.
            if NAMES.iter().any(|name| {
                sandbox.path(name).metadata().is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound)
            }) {
                sandbox.run_cached();
                fs::remove_file(sandbox.path(other)).unwrap();
                sandbox.run_cached();
                history.push(view(&sandbox));
            }
            let now = view(&sandbox);
            let (answer, causes) = (sandbox.explain(&["app.hhy"]), causes(history.last().unwrap(), &now));
            let is_right = match answer.split_once(' ') {
                None => answer == "none" && history.contains(&now),
                Some(("source", path)) => path == "app.hhy" && causes.contains(path),
                Some((reason, path)) => {
                    reason == "dependency" && causes.contains(path) && !causes.contains("app.hhy")
                }
            };
            assert!(is_right, "seed {seed}, step {step}: {answer}, but what changed is {causes:?}");
            sandbox.run_cached().exits(0);
            history.push(now);
        }
    }
}
