use super::eval;
use crate::support::{Run, Sandbox};

/// A job that ends only once sixteen of its kind have begun.
const MEET: &str = r#"fn meet(n) {
    append_text(path("arrived"), "x")
    while length(read_text(path("arrived"))) < 16 { sleep(2ms) }
    return n
}
"#;

#[test]
fn sixteen_jobs_wait_at_once() {
    eval(&format!("{MEET}0..16 |> stream |> parallel(16, meet) |> sum |> print")).prints("120\n");
}

#[test]
fn slow_jobs_after_many_brief_ones_still_run_at_once() {
    let pipeline =
        "0..20016 |> stream |> parallel(16) { if it < 20000 { 0 } else { meet(1) } } |> sum |> print";
    eval(&format!("{MEET}{pipeline}")).prints("16\n");
}

#[test]
fn jobs_go_on_while_the_consumer_is_busy() {
    let script = r#"let jobs = 0..5004 |> stream |> parallel(4) { n ->
            if n == 5003 { append_text(path("last"), "") }
            n
        }
        for n in jobs { if n == 5000 { until("last") } }"#;
    eval(script).prints("");
}

#[test]
fn results_keep_their_order_through_any_mix_of_speeds() {
    let script = r#"for width in [1, 2, 16] {
        let results = 0..6000 |> stream |> parallel(width) { n ->
            if n * 7919 % 503 < 2 { sleep(1ms) }
            n
        } |> collect
        print(results == (0..6000 |> stream |> collect))
    }"#;
    eval(script).prints("true\ntrue\ntrue\n");
}

#[test]
fn upstream_is_read_only_as_far_as_the_window() {
    let script = r#"let mut pulled = 0
        0..100 |> stream |> inspect { pulled = pulled + 1 } |> parallel(3) { it } |> take(2) |> for_each { print(it, pulled) }"#;
    eval(script).prints("0 4\n1 5\n");
}

#[test]
fn every_line_that_a_job_prints_arrives_once_and_whole() {
    let script = r#"print("before")
        0..2000 |> stream |> parallel(8) { print("job", it, "of many") } |> count"#;
    let printed = Sandbox::new().script(&[], script).ran().exits(0).stdout;
    let mut lines: Vec<&str> = printed.lines().collect();
    let mut expected: Vec<String> =
        (0..2000).map(|n| format!("job {n} of many")).chain(["before".into()]).collect();
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);
}

#[test]
fn a_job_sees_the_state_at_its_start_and_cannot_change_it() {
    let script = r#"let mut total = 0
        fn read(n) { return total }
        fn add(n) { total = total + n }
        0..4 |> stream |> parallel(1, read) |> for_each { total = total + 1
            print(it) }
        show(attempt { [5] |> stream |> parallel(1, add) |> count })
        let outer = [1] |> stream
        show(attempt { [5] |> stream |> parallel(1) { count(outer) } |> count })
        print(total, count(outer))"#;
    eval(script).prints("0\n0\n1\n2\nHHY_CHECK\nHHY_CHECK\n4 1\n");
}

#[test]
fn an_item_may_be_a_stream_or_hold_functions_but_a_result_may_not() {
    let script = r#"let base = 100
        fn shifted(n) { return n + base }
        let streams = [0..4 |> stream |> map(shifted), every(1ms) |> map { it.index }]
        streams |> stream |> parallel(2) { it |> take(3) |> collect } |> print
        [{f: shifted}, {f: abs}] |> stream |> parallel(2) { it.f(-1) } |> print
        show(attempt { [every(1ms)] |> stream |> parallel(1, count) |> first })
        show(attempt { [1] |> stream |> parallel(1) { [{f: shifted}] } |> first })
        show(attempt { [1] |> stream |> parallel(1) { stream([it]) } |> first })"#;
    eval(script).prints("[100, 101, 102]\n[0, 1, 2]\n99\n1\nHHY_UNBOUNDED_BARRIER\nHHY_TYPE\nHHY_TYPE\n");
}

#[test]
fn each_job_gets_all_of_its_stream_and_no_more_is_pulled() {
    let script = r#"let mut pulled = 0
        let streams = 1..6 |> stream |> map { n -> n..99999 |> stream |> inspect { pulled = pulled + 1 } }
        print(streams |> parallel(3) { it |> take(2000) |> sum } |> collect, pulled)"#;
    eval(script).prints("[2001000, 2003000, 2005000, 2007000, 2009000] 10000\n");
}

#[test]
fn a_result_may_reach_the_bounds_on_size_and_depth() {
    let script = r#"fn nest(depth) { return 0..depth |> stream |> reduce(null) { [it.acc] } }
        for depth in [128, 129] { show(attempt { [depth] |> stream |> parallel(1, nest) |> count }) }
        for size in [67108864, 67108865] { show(attempt { [size] |> stream |> parallel(1) { pad_end("", it) } |> count }) }"#;
    eval(script).prints("1\nHHY_PROCESS\n1\nHHY_PROCESS\n");
}

#[test]
fn exit_and_errors_take_effect_at_their_job_s_turn() {
    let pipeline = |second: &str| {
        format!(
            r#"0..3 |> stream |> parallel(3) {{ n ->
                if n == 0 {{ until("third") }}
                if n == 1 {{ until("third")
                    {second} }}
                if n == 2 {{ append_text(path("third"), "")
                    throw("too late") }}
                n
            }} |> print"#
        )
    };
    for (second, status) in
        [("exit(7)", 7), ("read_text(path(\"none\"))", 4), ("cancel()", 5), ("to_int(\"x\")", 1)]
    {
        let ran = eval(&pipeline(second)).exits(status);
        assert!(ran.stdout == "0\n" && !ran.stderr.contains("error: too late"), "{ran:?}");
    }
}

#[test]
fn an_error_has_the_same_stack_wherever_its_job_ran() {
    let script = r#"fn check(n) { if n < 0 { to_int("x") } }
        fn failure(items) { return (attempt { items |> stream |> parallel(2, check) |> count }).error.stack }
        let stacks = [[-1], append(0..5000 |> stream |> collect, -1)] |> stream |> map(failure) |> collect
        print(stacks[0] == stacks[1], contains(join(stacks[0], " "), "in failure"))"#;
    eval(script).prints("true true\n");
}

#[test]
fn cancel_in_a_job_marks_that_job_alone() {
    let script = "0..3 |> stream |> parallel(1) { n -> (attempt { if n == 1 { cancel() } else { sleep(0s) } }).ok } |> print";
    eval(script).prints("true\nfalse\ntrue\n");
}

#[test]
fn results_before_an_upstream_error_are_delivered() {
    let ran = eval(r#"["1", "2", "x"] |> stream |> map(to_int) |> parallel(4) { it * 10 } |> print"#);
    assert_eq!(ran.exits(1).says("ValueError").stdout, "10\n20\n");
}

#[test]
fn only_starting_a_job_can_exceed_max_processes() {
    let script = r#"0..20 |> stream |> parallel(16) { run(["true"]) } |> map { run(["true"]) } |> count |> print
        show(attempt { 0..40 |> stream |> parallel(9) { it } |> parallel(9) { it } |> count })
        print(0..3 |> stream |> parallel(3) { n -> 0..4 |> stream |> parallel(4) { it * n } |> sum } |> collect)"#;
    eval(script).prints("20\nHHY_PROCESS_LIMIT\n[0, 6, 12]\n");
}

#[test]
fn recursion_through_jobs_is_bounded() {
    let script =
        "fn down(n) { return [n] |> stream |> parallel(1, down) |> first }\nshow(attempt { down(0) })";
    Sandbox::new().script(&["--limit", "max_recursion=20"], script).ran().prints("HHY_RECURSION_LIMIT\n");
}

#[test]
fn an_early_close_stops_the_other_jobs_and_their_children() {
    let script = r#"0..2 |> stream |> parallel(2) {
            if it == 0 { until("pid") } else { shell("echo $$ > pid.new; mv pid.new pid; exec sleep 600") }
        } |> first
        let pid = to_int(trim(read_text(path("pid"))))
        while (processes |> any { it.pid == pid }) { sleep(5ms) }"#;
    eval(script).prints("");
}

#[test]
fn a_job_that_outlasts_its_cancellation_can_have_no_effect() {
    let script = r#"0..2 |> stream |> parallel(2) {
            if it == 0 { until("begun") } else {
                try { append_text(path("begun"), "")
                    sleep(1h) } catch error {
                    let start = now()
                    let load = pad_end("", 30000000)
                    while now() - start < 600ms { upper(load) }
                    attempt { append_text(path("late"), "") }
                    print("late")
                }
            }
        } |> first
        sleep(2s)
        print(exists(path("late")))"#;
    eval(script).prints("false\n");
}

#[test]
#[cfg(target_os = "linux")]
fn threads_are_reused() {
    let script = r#"for round in 0..200 { 0..4 |> stream |> parallel(4) { sleep(100us) } |> count }
        print(count(files(path("/proc/self/task"), "*")) < 100)"#;
    eval(script).prints("true\n");
}
