//! `hhy repl`, from a pipe and on a terminal.

use crate::support::{Ran, Run, Sandbox};
use crate::terminal::Terminal;

fn piped(input: &str) -> Ran {
    Sandbox::new().command(&["repl", "--ignored", "word"]).ran_with_input(input)
}

#[test]
fn the_last_expression_is_echoed_unless_it_prints() {
    piped("let mut w = 6\nw * 7\n\"a\" + \"b\"\n[\"a\", null]\nw = 1; w = 2\nnull\nargs\nif true { 1 }\n")
        .prints("42\nab\n[\"a\", null]\n2\nnull\n[]\n");
    piped("print(1)\n2 |> print\nlet s = [3] |> stream\ns\ns |> print()\n").prints("1\n2\n<stream>\n3\n");
}

#[test]
fn tokens_decide_whether_an_input_goes_on() {
    piped("fn f(x) {\r\n  x # }\r\n}\r\n[\"(\", /[(\"#]/] |> # on\n\n  f |> length\n(8\n/ 2)\n")
        .prints("2\n4\n");
    piped("[1]\n|> length").exits(0).says("in the REPL, end the line before with `|>`");
    piped("1 +\n2").exits(0).says("<repl:1>:2:1: error: expected expression; found EOF");
    piped("\nprint([1,\n").exits(0).says("<repl:2>:2:1: error: expected expression; found EOF");
}

#[test]
fn errors_leave_the_session_as_it_was() {
    let ran =
        piped("let total = 1\nlet x = 1 / 0\nlet x = 2\nlet x = 3\ntotl\nfn f() { f() }\nf()\nx + total\n")
            .exits(0)
            .says("<repl:2>:1:11: runtime error: ValueError")
            .says("<repl:4>:1:1: runtime error: CheckError: duplicate binding")
            .says("help: did you mean `total`?")
            .says("<repl:6>:1:11: runtime error: ResourceLimitError");
    assert_eq!(ran.stdout, "3\n");
    assert_eq!(piped("cancel()\n0..3 |> stream |> sum\n").says("CancelledError").stdout, "3\n");
}

#[test]
fn quit_and_exit_leave() {
    piped("1\n:quit\n2\n").prints("1\n");
    piped(":exit\n2\n").prints("");
    assert_eq!(piped("1\nexit(9)\n2\n").exits(9).stdout, "1\n");
}

#[test]
fn a_module_runs_once_in_a_session() {
    let sandbox = Sandbox::with(&[
        ("lib/a.hhy", "import \"b.hhy\" as b\nexport fn text() { asset(\"a.txt\") + b.text }"),
        ("lib/b.hhy", "print(\"b runs\")\nexport let text = asset(\"b.txt\")"),
        ("lib/a.txt", "A"),
        ("lib/b.txt", "B"),
    ]);
    let input = "import \"lib/b.hhy\"\nimport { text } from \"./lib/a.hhy\"\ntext()\n";
    sandbox.command(&["repl"]).ran_with_input(input).prints("b runs\nAB\n");
}

fn on_terminal(sandbox: &Sandbox) -> Terminal {
    let mut command = sandbox.command(&["repl"]);
    command.env("XDG_STATE_HOME", sandbox.path("state"));
    let mut terminal = Terminal::start(command);
    terminal.shows(":quit").shows(">>> ");
    terminal
}

#[test]
fn a_terminal_has_editing_completion_and_history() {
    const UP: &str = "\x1b[A";
    const LEFT: &str = "\x1b[D";
    let sandbox = Sandbox::new();
    let mut terminal = on_terminal(&sandbox);
    terminal.press("let settings = {\r").shows("... ").press("retries: 40 }\r").shows(">>> ");
    terminal.press("setti\t.ret\t + 2\r").shows("\n42\r\n").shows(">>> ");
    terminal.press(&format!("{UP}{LEFT}1\r")).shows("\n52\r\n").shows(">>> ");
    terminal.press("type(http.del\t) |> byte_l\t\r").shows("\n8\r\n").shows(">>> ");
    // Pasted text is one input, so its lines may start with `|>`.
    terminal.press("\x1b[200~[7]\n|> length\x1b[201~\r").shows("\n1\r\n").shows(">>> ");
    terminal.press("\"eight ch\" |> length\r").shows("\n8\r\n").shows(">>> ");
    assert_eq!(terminal.press("\x04").status(), Some(0));
    on_terminal(&sandbox).press(&format!("{UP}\r")).shows("\n8\r\n");
}

#[test]
fn ctrl_c_drops_an_input_or_stops_a_run() {
    let sandbox = Sandbox::new();
    let mut terminal = on_terminal(&sandbox);
    terminal.press("[1,\r").shows("... ").press("\x03").shows(">>> ");
    terminal.press("print(6 * 7); while true {}\r").shows("\n42\r\n").interrupt().shows("CancelledError");
    terminal.shows(">>> ").press("0..4 |> stream |> sum\r").shows("\n6\r\n").shows(">>> ");
    assert_eq!(terminal.press("exit(3)\r").status(), Some(3));
}

#[test]
fn it_does_not_start_where_scripts_must_be_confined_or_signed() {
    for name in ["HHY_POLICY", "HHY_TRUST"] {
        Sandbox::new().command(&["repl"]).env(name, "file").ran().refused().says(name);
    }
}
