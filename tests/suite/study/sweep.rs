use tabletsim::policy::{Policies, SplitDecision, SplitPolicy, TabletView};
use tabletsim::scenario::{Override, ScenarioFile};
use tabletsim::study::{Design, Metric, Runner, Setup, StudyFile, Vary};

use super::{QUEUE, workspace};

#[test]
fn any_row_is_reproduced_by_one_run() {
    let workspace = workspace();
    let paths = ["stream.reads.rate", "cluster.base_latency", "stream.reads.pick"];
    let vary = "--vary stream.reads.rate=100..700 --vary cluster.base_latency=1ms..9ms:log \
        --vary stream.reads.pick=uniform,{zipf=0.9,items=50} --vary variant=base,faster";
    workspace.run(&format!("sweep queue.toml {vary} --samples 3 --replications 2 --seed 40 -o out")).success();
    let rows = workspace.rows("out/runs.csv");
    assert_eq!(rows.len(), 2 * 3 * 2);
    for row in rows {
        let mut command = workspace.command(&format!("run queue.toml --json --no-report --seed {}", row["seed"]));
        command.args(paths.map(|path| format!("--set={path}={}", row[path])));
        command.args((row["variant"] != "base").then(|| format!("--variant={}", row["variant"])));
        let summary: serde_json::Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
        let stream = &summary["streams"]["reads"];
        assert_eq!(stream["offered"].to_string(), row["offered"]);
        assert_eq!(stream["latency_ms"]["mean"].as_f64(), row["mean_ms"].parse().ok());
    }
}

#[test]
fn about_95_percent_of_intervals_cover_the_true_mean() {
    const SWEEPS: u64 = 300;
    const TRUE_MEAN_MS: f64 = 1000.0 / (1000.0 - 500.0);
    let file = ScenarioFile::from_text("queue", &format!("warmup = \"1s\"\n{QUEUE}")).unwrap();
    let covers = |sweep: &u64| {
        let (setup, folder) = (Setup::new(&file).set(Override::seed(sweep * 10)), tempfile::tempdir().unwrap());
        let sweep = Runner::default().sweep(&setup, &Design::default(), folder.path()).unwrap();
        let (low, high) = sweep.points[0].tally.estimate("reads", Metric::Mean).unwrap().interval().unwrap();
        (low..=high).contains(&TRUE_MEAN_MS)
    };
    // Three standard deviations either side of 285. The normal quantile in place of t's would cover 243.
    let covered = (0..SWEEPS).filter(covers).count();
    assert!((274..=296).contains(&covered), "{covered} of {SWEEPS}");
}

#[test]
fn paired_differences_match_theory_and_are_tighter_than_either_mean() {
    let workspace = workspace();
    let vary = "--vary stream.reads.rate=300,500 --vary variant=base,faster";
    workspace.run(&format!("sweep queue.toml {vary} --replications 20 -o out")).success();
    let interval = |row: &std::collections::HashMap<String, String>| {
        ["mean_ms_low", "mean_ms_high"].map(|column| row[column].parse::<f64>().unwrap())
    };
    let difference = &workspace.rows("out/differences.csv")[1];
    assert_eq!([&difference["point"], &difference["baseline"], &difference["pairs"]], ["4", "2", "20"]);
    let ([low, high], [base_low, base_high]) = (interval(difference), interval(&workspace.rows("out/summary.csv")[1]));
    let theory = 1000.0 / (1000.0 / 0.9 - 500.0) - 1000.0 / (1000.0 - 500.0);
    assert!(((low + high) / 2.0 / theory - 1.0).abs() < 0.05, "{low} to {high}, against {theory}");
    assert!(high - low < (base_high - base_low) / 2.0);
}

#[test]
fn the_cost_of_each_run_is_in_a_table_of_its_own() {
    let workspace = workspace();
    workspace.run("sweep queue.toml --set duration=36s --vary cluster.servers=2,5 --replications 1 -o out").success();
    for (row, servers) in workspace.rows("out/cluster.csv").iter().zip([2.0, 5.0]) {
        let figures = ["tablets", "splits", "peak_servers", "node_hours"].map(|name| row[name].parse::<f64>().unwrap());
        assert_eq!(figures[..3], [12.0, 0.0, servers]);
        assert!((figures[3] - servers / 100.0).abs() < 1e-9, "{figures:?}");
    }
}

#[test]
fn a_stream_without_requests_has_no_latency() {
    let workspace = workspace();
    workspace.run("sweep queue.toml --vary stream.reads.rate=0,100 --replications 1 -o out --assert").code(3);
    let rows = workspace.rows("out/runs.csv");
    assert_eq!([&rows[0]["verdict"], &rows[0]["p99_ms"], &rows[1]["verdict"]], ["unjudged", "", "pass"]);
    assert_eq!(workspace.rows("out/summary.csv")[1]["p99_ms_low"], "");
}

#[test]
fn every_path_and_value_is_checked_before_the_first_run() {
    let workspace = workspace();
    for (vary, reason) in [
        ("stream.reads.rat=1,2", "did you mean `rate`"),
        ("stream.reads.rate=100,200,fast", "fast"),
        ("stream.reads.table=Rows,Row", "did you mean `Rows`"),
        ("cluster.split.policy=load,laod", "did you mean `load`"),
        ("cluster.split.policy=load,random", "help: the choices are "),
        ("variant=base,fastr", "did you mean `faster`"),
        ("stream.reads.rate=100..900", "how many points"),
        ("seed=1,2", "replications"),
        ("duration=1s,2s --vary duration=3s", "twice"),
        ("duration=1s,2s --replications 0", "at least one"),
        ("duration=1s..2s --samples 0", "at least one"),
        ("duration=1s,2s --shard 0/2", "from 1"),
        ("table.Rows.rows=1..1000000000 --vary cluster.servers=1..1000", "3000000000000 runs"),
    ] {
        workspace.refuses(&format!("sweep queue.toml -o out --vary {vary}"), reason);
        assert!(!workspace.has("out"), "{vary}");
    }
}

#[test]
fn a_run_that_breaks_is_recorded_and_the_rest_go_on() {
    struct Broken;
    impl SplitPolicy for Broken {
        fn decide(&mut self, _: &TabletView) -> SplitDecision {
            panic!("no idea")
        }
    }
    let mut policies = Policies::default();
    policies.add_split("broken", |_| Broken);
    let (workspace, file) = (workspace(), ScenarioFile::from_text("queue", QUEUE).unwrap());
    let vary = vec![Vary::list("cluster.split.policy", ["broken", "none"]).unwrap()];
    let design = Design { vary, replications: 1, ..Design::default() };
    let setup = Setup::new(&file).set("duration=30s".parse().unwrap());

    let sweep = Runner::default().policies(policies).sweep(&setup, &design, &workspace.path("out")).unwrap();

    assert_eq!((sweep.errors, sweep.passed, sweep.failed), (1, 1, 0));
    let rows = workspace.rows("out/runs.csv");
    assert_eq!(
        [&rows[0]["verdict"], &rows[0]["error"], &rows[1]["verdict"]],
        ["error", "the run panicked: no idea", "pass"]
    );
}

#[test]
fn users_text_is_no_formula_in_the_tables() {
    let workspace = workspace();
    workspace.write("odd.toml", &QUEUE.replace("stream.reads", "stream.'=1+1,x'"));
    workspace.run("sweep odd.toml --vary name=@a,-b -o out").success();
    for table in ["runs", "summary", "differences"] {
        let row = workspace.rows(&format!("out/{table}.csv")).pop().unwrap();
        assert_eq!([&row["stream"], &row["name"]], ["'=1+1,x", "'-b"]);
    }
}

#[test]
fn a_study_file_means_the_same_as_flags() {
    let workspace = workspace();
    let study = r#"
        scenario = "../queue.toml"
        replications = 2
        set = { duration = "2s", "slo.p99" = "5ms" }
        [vary]
        variant = ["faster"]
        stream.reads.rate = "100..400:3:log"
        "cluster.service" = ["constant", "exponential"]
    "#;
    workspace.write("studies/study.toml", study);
    workspace.run("sweep studies/study.toml -o file").success();
    let flags = "--vary variant=faster --replications 2 --set duration=2s --set slo.p99=5ms \
        --vary stream.reads.rate=100,200,400 --vary cluster.service=constant,exponential";
    workspace.run(&format!("sweep queue.toml {flags} -o flags")).success();
    assert_eq!(workspace.read("file/runs.csv"), workspace.read("flags/runs.csv"));
}

#[test]
fn a_mistake_in_a_study_file_is_shown_at_its_line() {
    let workspace = workspace();
    for line in [
        "replicatons = 2",
        "samples = 'many'",
        "vary.duration = 5",
        "vary.cluster.cores = '4..1'",
        "vary.stream.reads.rat = [1, 2]",
        "set.'stream.reads.table' = 'Row'",
    ] {
        workspace.write("study.toml", &format!("scenario = 'queue.toml'\n{line}\n"));
        workspace.refuses("sweep study.toml", "study.toml:2");
    }
    workspace.write("study.toml", "scenario = 'queue.toml'\nseeds = 2\n");
    workspace.refuses("sweep study.toml", "help: the choices are name, scenario, set, vary");
    workspace.write("study.toml", "\nscenario = 'absent.toml'\n");
    workspace.refuses("sweep study.toml", "study.toml:2");
}

#[test]
fn the_ramp_study_shows_that_a_longer_window_needs_a_slower_ramp() {
    let file = ScenarioFile::open(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/studies/ramp-vs-split-window.toml"));
    let mut study = StudyFile::new(&file.unwrap()).unwrap();
    study.design.replications = 1;
    study.design.vary = vec![
        Vary::list("stream.launch.rate.ramp", ["500/50/5", "500/50/1"]).unwrap(),
        Vary::list("cluster.split.window", ["2m", "8m"]).unwrap(),
    ];
    let sweep = Runner::default().sweep(&study.setup(), &study.design, tempfile::tempdir().unwrap().path()).unwrap();
    assert_eq!(sweep.points.iter().map(|point| point.tally.passed).collect::<Vec<_>>(), [1, 0, 0, 0]);
}
