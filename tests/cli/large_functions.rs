//! Functions that outgrow the short operands and the followed registers give what the oracle does.

use crate::support::Sandbox;

fn engines_agree(source: &str) {
    let sandbox = Sandbox::with(&[("app.hhy", source)]);
    let expected = sandbox.hhy(&["run", "--engine", "ast", "app.hhy"]).exits(0).stdout;
    assert!(!expected.is_empty());
    sandbox.hhy(&["run", "app.hhy"]).exits(0).prints(&expected);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn jumps_over_more_than_65536_instructions() {
    let body = lines(34_000, |index| format!("total = total * 3 % 1009 + {}", index % 50));
    engines_agree(&format!(
        "let mut total = 1\nfor i in 0..3 {{ for x in [1, 2] {{ if x == 2 or i == 0 {{\n{body}}} }} }}\nprint(total)"
    ));
}

#[test]
fn more_than_65536_constants() {
    let body = lines(66_000, |index| format!("total = total + {index}.5"));
    engines_agree(&format!(
        "let mut total = 0\n{body}let m = put({{ a: total, b: \"x\" }}, \"c\", 1)\nprint(m.a < 2.25, m.b == \"x\", m)"
    ));
}

#[test]
fn hundreds_of_variables_at_once() {
    let variables = lines(400, |index| format!("let mut v{index} = [n, {index}]"));
    let uses = lines(400, |index| format!("all = append(all, v{index}[0] + v{index}[1])"));
    engines_agree(&format!(
        "fn twice(x) {{ return [x, x] }}\nfn wide(n) {{\n{variables}let mut all = []\n{uses}\
         for item in all {{ if item > 9 {{ break }} }}\nreturn twice(all |> stream |> map {{ it * 2 }} |> sum)\n}}\n\
         for n in 0..20 {{ print(wide(n)) }}"
    ));
}

#[test]
fn watching_a_long_function_leaves_the_script_its_memory() {
    let body = lines(5_000, |_| "for i in 0..5 { x = x + i }".into());
    let sandbox = Sandbox::with(&[("app.hhy", &format!("let mut x = 0\n{body}print(x)"))]);
    sandbox.hhy(&["run", "--limit", "max_memory=8mib", "app.hhy"]).exits(0).prints("50000\n");
}
