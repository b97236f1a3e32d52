//! However a sweep is shared out or interrupted, nothing is lost and its tables come out the same.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use super::{QUEUE, workspace};
use crate::workspace::{Workspace, stderr};

const SWEEP: &str = "sweep queue.toml --vary stream.reads.rate=100..900:5 --vary variant=base,faster";
const RUNS: usize = 5 * 2 * 3;

impl Workspace {
    fn journals(&self, folder: &str) -> Vec<std::path::PathBuf> {
        let files = fs::read_dir(self.path(folder).join("journal")).into_iter().flatten();
        files.map(|file| file.unwrap().path()).collect()
    }

    /// How many runs were done into `folder`, with any that were done twice.
    fn runs_done(&self, folder: &str) -> usize {
        self.journals(folder).iter().map(|file| fs::read_to_string(file).unwrap().matches('\n').count()).sum()
    }

    /// Checks the tables in `folder` against those of one undisturbed process.
    fn assert_same_as_undisturbed(&self, sweep: &str, folder: &str) {
        self.run(&format!("{sweep} --jobs 1 -o undisturbed")).success();
        for table in ["runs.csv", "summary.csv", "differences.csv", "cluster.csv"] {
            assert_eq!(self.read(&format!("{folder}/{table}")), self.read(&format!("undisturbed/{table}")));
        }
    }
}

#[test]
fn the_tables_are_the_same_for_any_jobs() {
    let workspace = workspace();
    workspace.run(&format!("{SWEEP} --jobs 7 -o out")).success();
    assert_eq!(workspace.rows("out/runs.csv").len(), RUNS);
    workspace.assert_same_as_undisturbed(SWEEP, "out");
}

#[test]
fn shards_that_start_at_once_each_do_their_share_and_the_plain_command_does_the_rest() {
    let workspace = workspace();
    let start = |shard| workspace.command(&format!("{SWEEP} --shard {shard}/5 -o out")).stdout(Stdio::null()).spawn();
    for mut shard in [1, 2, 3, 5].map(|shard| start(shard).unwrap()) {
        assert!(shard.wait().unwrap().success());
    }
    assert_eq!(workspace.runs_done("out"), RUNS * 4 / 5);
    assert!(!workspace.has("out/runs.csv"));

    workspace.run(&format!("{SWEEP} -o out")).success();
    assert_eq!(workspace.runs_done("out"), RUNS);
    workspace.assert_same_as_undisturbed(SWEEP, "out");
}

#[test]
fn after_a_kill_the_same_command_does_only_what_is_missing() {
    let (workspace, sweep) = (workspace(), format!("{SWEEP} --set duration=8m"));
    let mut child = workspace.command(&format!("{sweep} --jobs 1 -o out")).stdout(Stdio::null()).spawn().unwrap();
    while workspace.runs_done("out") < 2 && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = workspace.runs_done("out");

    let message = stderr(&workspace.run(&format!("{sweep} -o out")).success());
    assert!(message.contains(&format!("{kept} runs are in the folder already")), "{message}");
    assert_eq!(workspace.runs_done("out"), RUNS);
    workspace.assert_same_as_undisturbed(&sweep, "out");
}

#[test]
fn a_damaged_line_costs_only_its_own_run() {
    let workspace = workspace();
    workspace.run(&format!("{SWEEP} --shard 1/1 -o out")).success();
    let journal = &workspace.journals("out")[0];
    let mut bytes = fs::read(journal).unwrap();
    bytes.truncate(bytes.len() - 20);
    bytes[10..20].fill(0xff);
    fs::write(journal, bytes).unwrap();

    assert!(stderr(&workspace.run(&format!("{SWEEP} -o out")).success()).contains("; 2 to do"));
    workspace.assert_same_as_undisturbed(SWEEP, "out");
}

#[cfg(unix)]
#[test]
fn when_writes_are_refused_the_status_is_1_and_finished_runs_are_kept() {
    use assert_cmd::assert::OutputAssertExt;

    let workspace = workspace();
    // A limit on the size of files fails a write halfway, as a full disk does, and needs no privileges.
    let script = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {SWEEP} -o out");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", &script, env!("CARGO_BIN_EXE_tabletsim")]).current_dir(workspace.path("")).assert().code(1);
    assert!((1..RUNS).contains(&workspace.runs_done("out")));

    workspace.run(&format!("{SWEEP} -o out")).success();
    assert_eq!(workspace.runs_done("out"), RUNS);
    workspace.assert_same_as_undisturbed(SWEEP, "out");
}

#[test]
fn a_folder_with_another_sweep_is_refused_and_left_as_it_was() {
    let workspace = workspace();
    workspace.run(&format!("{SWEEP} -o out")).success();
    let runs = workspace.read("out/runs.csv");
    for (other, difference) in [
        (SWEEP.replace("900", "800"), "its scenario or its values"),
        (SWEEP.replace("base,faster", "faster,base"), "its scenario or its values"),
        (format!("{SWEEP} --set slo.p99=1s --shard 1/2"), "its scenario or its values"),
        (format!("{SWEEP} --vary duration=5s"), "other parameters"),
        (format!("{SWEEP} --replications 2"), "replications"),
        (format!("{SWEEP} --seed 2"), "another seed"),
    ] {
        workspace.refuses(&format!("{other} -o out"), difference);
    }
    workspace.write("out/study.json", &workspace.read("out/study.json").replace("version\": ", "version\": 99"));
    workspace.refuses(&format!("{SWEEP} -o out"), "a later version of the model");
    assert_eq!((workspace.read("out/runs.csv"), workspace.runs_done("out")), (runs, RUNS));
}

/// The files in `stored/model-1` were written by release 0.1.0, and those in `stored/model-2` by 0.2.0.
#[test]
fn a_sweep_of_an_earlier_model_opens_whole_but_takes_no_new_runs() {
    for (model, tables) in [(1, 3), (2, 4)] {
        let folder = format!("{}/tests/suite/study/stored/model-{model}", env!("CARGO_MANIFEST_DIR"));
        let stored = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
        let (workspace, journal) = (workspace(), stored("journal.jsonl"));
        let sweep = "sweep stored.toml --vary stream.ingest.rate=100,900 --replications 2 -o out";
        workspace.write("stored.toml", include_str!("stored/scenario.toml"));
        workspace.write("out/study.json", &stored("study.json"));
        workspace.write("out/journal/runs-a.jsonl", journal.split_once('\n').unwrap().1);
        workspace.refuses(sweep, "begun by an earlier version");

        workspace.write("out/journal/runs-a.jsonl", &journal);
        workspace.refuses(&sweep.replace("900", "800"), "its scenario or its values");
        let notes = workspace.run(sweep).success().get_output().stderr.clone();
        assert!(String::from_utf8(notes).unwrap().contains("made by an earlier version"));
        for table in &["runs.csv", "summary.csv", "differences.csv", "cluster.csv"][..tables] {
            assert_eq!(workspace.read(&format!("out/{table}")), stored(table));
        }
        let page = workspace.read("out/sweep.html");
        assert!(page.contains("An earlier version of the model") && !page.contains("the same results again"));
    }
}

#[test]
fn a_study_may_be_moved_or_commented_but_its_trace_may_not_change() {
    let workspace = workspace();
    let scenario = r#"
        cluster.preset = "bigtable-ssd"
        table.Rows = {}
        stream.replay = { table = "Rows", op = "read", trace = { file = "t.csv", time = "time", time_unit = "s", key = "key" } }
    "#;
    for (folder, key) in [("here", "b"), ("there", "b"), ("edited", "c")] {
        workspace.write(&format!("{folder}/replay.toml"), &format!("# {folder}\n{scenario}"));
        workspace.write(&format!("{folder}/t.csv"), &format!("time,key\n1,a\n2,{key}\n"));
    }
    let sweep = |folder| format!("sweep {folder}/replay.toml --vary cluster.servers=1,2 -o out");
    workspace.run(&sweep("here")).success();
    workspace.run(&sweep("there")).success();
    workspace.refuses(&sweep("edited"), "trace");
    assert_eq!(workspace.runs_done("out"), 2 * 3);
}

#[test]
fn a_users_own_or_edited_table_is_never_overwritten() {
    let workspace = workspace();
    workspace.write("mine/runs.csv", QUEUE);
    workspace.run(&format!("{SWEEP} -o edited")).success();
    workspace.write("edited/runs.csv", QUEUE);
    for folder in ["mine", "edited"] {
        workspace.refuses(&format!("{SWEEP} -o {folder}"), "in the way");
        assert_eq!(workspace.read(&format!("{folder}/runs.csv")), QUEUE);
    }
}
