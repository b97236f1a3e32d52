//! The binary: its output, its files and its exit statuses.

use std::fs;
use std::process::{Output, Stdio};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::workspace::{Workspace, json, stderr, stdout};

/// One server that can do 1,000 reads a second.
const SMALL: &str = r#"duration = "30s"

[cluster]
preset = "bigtable-ssd"
servers = 1
read_cost = "1ms"

[table.Rows]
key = "{id}"
rows = 1000
fields.id = { type = "uuid4" }

[stream.reads]
table = "Rows"
op = "read"
rate = 300

[variant."../too much"]
stream.reads.rate = 1200
"#;

fn small(scenario: &str) -> Workspace {
    Workspace::with(&[("small.toml", scenario)])
}

#[test]
fn run_leads_with_the_verdict_and_ends_with_the_report() {
    let workspace = small(SMALL);
    let text = stdout(&workspace.run("run small.toml").success().stderr(""));
    assert!(text.starts_with("PASS  small\n") && text.contains("\nreads "), "{text}");
    assert!(workspace.has(text.lines().last().unwrap().strip_prefix("Report: ").unwrap()), "{text}");
}

#[test]
fn a_failure_is_explained_and_a_variant_gets_a_safe_folder_of_its_own() {
    let workspace = small(SMALL);
    let text = stdout(&workspace.command("run small.toml --variant").arg("../too much").assert().success());
    assert!(text.starts_with("FAIL") && text.contains("misses p99 50 ms"), "{text}");
    assert!(text.lines().nth(1).unwrap().starts_with("capacity: "), "{text}");
    assert!(workspace.has("output/small-too-much/summary.json"));
}

#[test]
fn the_resolved_scenario_reproduces_the_summary_that_json_prints() {
    let workspace = small(SMALL);
    let printed = json(workspace.run("run small.toml --seed 9 --set stream.reads.rate=100 --json"));
    assert_eq!(printed["seed"], 9);
    assert_eq!(printed, serde_json::from_str::<Value>(&workspace.read("output/small/summary.json")).unwrap());
    assert_eq!(printed, json(workspace.run("run output/small/scenario.toml --json --no-report")));
    assert!(!workspace.has("output/scenario"));
}

#[test]
fn assert_gives_status_3_unless_the_objective_is_met() {
    let workspace = small(SMALL);
    for (rate, status, verdict) in [(300, 0, "pass"), (1200, 3, "fail"), (0, 3, "unjudged")] {
        let run = workspace.run(&format!("run small.toml --set stream.reads.rate={rate} --assert --json --no-report"));
        assert_eq!(json(run.code(status))["verdict"], verdict);
    }
}

#[test]
fn bad_input_gets_its_line_and_status_2_and_touches_no_output() {
    let mistakes = [
        ("rate = 300", "rat = 300", "small.toml:16", "`rate`"),
        ("table = \"Rows\"", "table = \"Row\"", "small.toml:14", "`Rows`"),
        ("\"1ms\"", "\"1 meter\"", "small.toml:6", "ms"),
        ("rows = 1000", "rows = 1,000", "small.toml:10", "TOML"),
    ];
    for (right, wrong, place, help) in mistakes {
        let workspace = small(&SMALL.replace(right, wrong));
        let message = stderr(&workspace.run("run small.toml --json").code(2).stdout(""));
        assert!([wrong, place, help].iter().all(|part| message.contains(part)), "{message}");
        assert!(!workspace.has("output"));
    }
}

#[test]
fn bad_usage_gets_status_2() {
    let workspace = small(SMALL);
    let usages = [
        "",
        "run absent.toml",
        "run small.toml --set rate",
        "run small.toml --variant other",
        "run small.toml --jobs 0",
        "new no-such-scenario",
    ];
    for args in usages {
        workspace.run(args).code(2).stdout("");
    }
}

#[test]
fn check_outlines_the_run_and_finds_a_broken_variant() {
    let checked = json(small(SMALL).run("check small.toml --json").success());
    assert_eq!((&checked["streams"][0]["requests"], &checked["keyspaces"][0]["rows"]), (&9000.into(), &1000.into()));

    let workspace = small(&format!("{SMALL}stream.reads.table = 'Other'\n"));
    assert!(stderr(&workspace.run("check small.toml").code(2)).contains("small.toml:20"));
}

#[test]
fn a_warning_shows_its_line_and_leaves_the_status_at_0() {
    let workspace = small(&SMALL.replace("bigtable-ssd", "datastore").replace("{id}", "a/{id}"));
    let message = stderr(&workspace.run("check small.toml").success());
    assert_eq!((message.matches("warning").count(), message.matches("small.toml:9").count()), (1, 1), "{message}");
}

#[test]
fn every_listed_scenario_can_be_copied_and_passes_check() {
    let workspace = small(SMALL);
    let listed = json(workspace.run("list --json").success());
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let scenarios = files.filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|end| end == "toml"));
    assert_eq!(listed.as_array().unwrap().len(), scenarios.count());
    for name in listed.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()) {
        let copy = format!("{name}-copy.toml");
        workspace.run(&format!("new {name} -o {copy}")).success();
        assert!(workspace.read(&copy).starts_with("# "), "{name}");
        workspace.run(&format!("check {copy}")).success();
    }
}

#[test]
fn a_users_file_is_never_overwritten() {
    let workspace = small(SMALL);
    workspace.run("new scattered-ids -o small.toml").code(2);
    fs::rename(workspace.path("small.toml"), workspace.path("scenario.toml")).unwrap();
    workspace.run("run scenario.toml -o .").code(2);
    assert_eq!(workspace.read("scenario.toml"), SMALL);
}

#[test]
fn a_file_in_the_way_is_found_before_the_run_begins() {
    // A run opens with its warnings.
    let workspace = small(&SMALL.replace("bigtable-ssd", "datastore").replace("{id}", "a/{id}"));
    assert!(stderr(&workspace.run("run small.toml -o out").success()).contains("warning"));
    let written =
        fs::read_dir(workspace.path("out")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    for name in written.filter(|name| name != "charts" && !name.starts_with('.')) {
        workspace.write(&format!("with-{name}/{name}"), "mine");
        let message = stderr(&workspace.run(&format!("run small.toml -o with-{name}")).code(2));
        assert!(message.contains("in the way") && !message.contains("warning"), "{message}");
    }
}

#[test]
fn control_characters_in_names_do_not_reach_the_terminal() {
    let scenario = SMALL.replace("stream.reads", r#"stream."a\u001b]0;b\u0007\u009b""#);
    let workspace = small(&format!("name = \"\\u001b[2J\"\n{scenario}"));
    for extra in ["--no-report", "--json", "--variant=\u{1b}]0;", "--set=stream.\u{1b}]0;.rate=-1", "--set=\u{1b}]0;"] {
        for command in ["run", "check"] {
            let mut coloured = workspace.command(&format!("{command} small.toml {extra}"));
            let Output { stdout, stderr, .. } = coloured.env("CLICOLOR_FORCE", "1").output().unwrap();
            let text = String::from_utf8([stdout, stderr].concat()).unwrap();
            assert!(!["\u{1b}]", "\u{1b}[2J", "\u{7}", "\u{9b}"].iter().any(|code| text.contains(code)), "{text:?}");
        }
    }
}

#[test]
fn colour_is_left_out_for_a_pipe_and_under_no_color() {
    let workspace = small(SMALL);
    let is_coloured = |variables: &[&str]| {
        let mut command = workspace.command("check small.toml");
        stdout(&command.envs(variables.iter().map(|name| (name, "1"))).assert()).contains('\u{1b}')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_quietly_with_status_1_after_the_files_are_written() {
    let workspace = small(SMALL);
    for args in ["run small.toml", "list", "schema", "completions bash", "--help"] {
        let (_, writer) = std::io::pipe().unwrap();
        workspace.command(args).stdout(writer).stderr(Stdio::piped()).assert().code(1).stderr("");
    }
    assert!(workspace.has("output/small/summary.json"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_gets_status_1() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let failure = small(SMALL).command("schema").stdout(full).assert().code(1);
    assert!(stderr(&failure).contains("cannot write"));
}

#[test]
fn the_manual_names_every_command() {
    let help = stdout(&small(SMALL).run("--help").success());
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> =
        lines.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.contains(&"run"));
    for command in commands {
        assert!(include_str!("../../docs/commands.md").contains(&format!("| `{command}")), "{command}");
    }
}

#[test]
fn a_miss_in_one_window_is_not_shown_as_the_whole_runs() {
    let dip = "event.dip={at='30s',for='1s',servers='all',capacity='10%'}";
    let args = format!("run small.toml --no-report --set duration=10m --set slo.window=10s --set {dip}");
    let page = stdout(&small(SMALL).run(&args));
    assert!(page.contains("misses p99 50 ms in 1 window"), "{page}");
}

#[test]
fn a_remedy_that_is_not_written_names_no_file() {
    let advice = small(SMALL).command("advise small.toml --json --no-report --variant").arg("../too much").assert();
    assert_eq!(json(advice)["remedies"][0].get("scenario"), Some(&Value::Null));
}
