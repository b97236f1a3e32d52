//! The making of a run's charts, pages and tables, at a typical size and at large ones.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use tabletsim::plan::Context;
use tabletsim::report;
use tabletsim::scenario::ScenarioFile;
use tabletsim::study::Setup;

use crate::print_header;

struct Case {
    name: &'static str,
    /// Each has two indexes.
    fields: usize,
    streams: usize,
    presplit: usize,
    window: &'static str,
    /// In all. The timestamp's index takes about 600.
    rate: usize,
}

const TYPICAL: Case =
    Case { name: "4 indexes, 2 streams", fields: 2, streams: 2, presplit: 16, window: "1m", rate: 700 };

const CASES: [Case; 5] = [
    TYPICAL,
    Case { name: "500 indexes", fields: 250, ..TYPICAL },
    Case { name: "100 streams", streams: 100, ..TYPICAL },
    Case { name: "10,000 tablets", presplit: 2000, ..TYPICAL },
    Case { name: "500,000 windows", window: "2ms", rate: 500, ..TYPICAL },
];

pub fn print(_: &Path) {
    print_header("Run | Time, ms | report.html, kB | All files, kB");
    for case in CASES {
        let file = ScenarioFile::from_text("bench.toml", &scenario(&case)).unwrap();
        let run = Setup::new(&file).run(&Context::default()).unwrap();
        let timed = |_| {
            let start = Instant::now();
            let files = black_box(report::run(&run));
            (start.elapsed(), files)
        };
        let (time, files) = (0..5).map(timed).min_by_key(|(time, _)| *time).unwrap();
        let all: usize = files.iter().map(|(_, content)| content.len()).sum();
        let page = files.get("report.html").unwrap().len();
        println!("| {} | {} | {} | {} |", case.name, time.as_millis(), page / 1000, all / 1000);
    }
}

fn scenario(Case { fields, streams, presplit, window, rate, .. }: &Case) -> String {
    let field = |nth| format!("fields.f{nth} = {{ type = '{}' }}\n", if nth == 0 { "timestamp" } else { "uuid4" });
    let stream = |nth| format!("stream.s{nth} = {{ table = 'T', op = 'insert', rate = {} }}\n", rate / streams);
    format!(
        "duration = '500s'\ncluster.preset = 'firestore'\nslo.window = '{window}'\n{}\
         [table.T]\nkey = '{{id}}'\nrows = 100_000\npresplit = {presplit}\nfields.id = {{ type = 'auto-id' }}\n{}",
        (0..*streams).map(stream).collect::<String>(),
        (0..*fields).map(field).collect::<String>(),
    )
}
