//! A workload file of YCSB, with the meaning that its `CoreWorkload` gives it.

use std::str::FromStr;

use indexmap::IndexMap;
use java_properties::{LineContent, PropertiesIter};

use super::draft::{Draft, string};
use super::{ImportError, Imported, Source};
use crate::datafile::quoted;
use crate::units::number::counted;

/// Each operation's stream, its setting and YCSB's default.
const OPERATIONS: [(&str, &str, f64); 5] = [
    ("read", "readproportion", 0.95),
    ("update", "updateproportion", 0.05),
    ("insert", "insertproportion", 0.0),
    ("scan", "scanproportion", 0.0),
    ("read-modify-write", "readmodifywriteproportion", 0.0),
];
const ZIPF: f64 = 0.99;
const GUESSED_RATE: f64 = 5000.0;
/// Long enough for tablets to split.
const LEAST_SECONDS: f64 = 300.0;
/// Few enough to run in seconds.
const MOST_REQUESTS: f64 = 30e6;

/// Whether `line` sets something that only a YCSB workload would.
pub(super) fn is_setting(line: &str) -> bool {
    let key = line.split(['=', ':', ' ', '\t']).next().unwrap_or_default();
    ["recordcount", "operationcount", "requestdistribution"].contains(&key)
        || OPERATIONS.iter().any(|&(_, setting, _)| setting == key)
        || key == "workload" && line.contains("ycsb")
}

pub(super) fn import(source: &Source) -> Result<Imported, ImportError> {
    let mut workload = Workload::parse(source)?;
    let class = workload.text("workload", "CoreWorkload");
    if !class.ends_with("CoreWorkload") {
        return Err(source.error(format!("is for {}, and only YCSB's CoreWorkload can be imported", quoted(class))));
    }
    let mix = workload.mix()?;
    let target = Some(workload.amount("target", 0.0)?).filter(|&target| target > 0.0);
    let rate = target.unwrap_or(GUESSED_RATE);
    let mut body = Draft::default();
    workload.write_duration(&mut body, rate)?;
    body.guessed_cluster();
    let table = workload.write_table(&mut body)?;
    let pick = workload.pick()?;
    let limit = workload.scan_limit()?;
    for &(stream, share) in &mix {
        body.section("stream", stream).line(format!("table = {}", string(&table)));
        body.remarked(format!("rate = {}", rounded(rate * share)), &format!("{}%", rounded(100.0 * share)));
        write_operation(&mut body, stream, &pick, &limit);
    }
    let shares: Vec<_> = mix.iter().map(|(stream, share)| format!("{}% {stream}", rounded(100.0 * share))).collect();
    let summary = format!("a YCSB workload of {}", shares.join(", "));
    let origin = if target.is_some() { "its `target`" } else { "a guess, as the file sets no `target`" };
    let notes = workload.into_notes();
    let mut draft = Draft::default();
    draft.comment(&format!(
        "Imported from {}: {summary}. The rates add up to {rate} a second, which is {origin}.",
        source.name()
    ));
    draft.notes(&notes).title(&format!("YCSB {}", source.name())).append(body);
    Ok(draft.finish(summary, notes))
}

fn write_operation(draft: &mut Draft, stream: &str, pick: &str, limit: &str) {
    match stream {
        "read-modify-write" => {
            draft.line(r#"step.read = { op = "read" }"#).line(r#"step.write = { op = "update", after = ["read"] }"#)
        }
        "scan" => draft.line(format!("op = \"scan\"\nfrom = \"random\"\nlimit = {limit}")),
        op => draft.line(format!("op = \"{op}\"")),
    };
    if stream != "insert" {
        draft.line(format!("pick = {pick}"));
    }
}

/// The settings that have not been used yet, with their lines.
struct Workload<'a> {
    source: &'a Source<'a>,
    settings: IndexMap<String, (usize, String)>,
    ordered: bool,
    notes: Vec<String>,
}

impl<'a> Workload<'a> {
    fn parse(source: &'a Source) -> Result<Self, ImportError> {
        let mut settings = IndexMap::new();
        for line in PropertiesIter::new(source.text.as_bytes()) {
            let line = line.map_err(|error| source.error(format!("is not a valid properties file: {error}")))?;
            if let LineContent::KVPair(key, value) = line.content() {
                settings.insert(key.clone(), (line.line_number(), value.trim().trim_matches('"').to_owned()));
            }
        }
        let mut workload = Self { source, settings, ordered: false, notes: Vec::new() };
        workload.ordered = workload.word("insertorder", &["hashed", "ordered"])? == "ordered";
        Ok(workload)
    }

    fn take<T>(
        &mut self,
        key: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, ImportError> {
        let Some((line, value)) = self.settings.shift_remove(key) else { return Ok(None) };
        let error = || self.source.error_at(line, format!("`{key}` is {}, but must be {expected}", quoted(&value)));
        read(&value).map(Some).ok_or_else(error)
    }

    fn text(&mut self, key: &str, default: &str) -> String {
        self.settings.shift_remove(key).map_or_else(|| default.to_owned(), |(_, value)| value)
    }

    /// One of `words`, of which the first is the default.
    fn word(&mut self, key: &str, words: &[&'static str]) -> Result<&'static str, ImportError> {
        let read = |value: &str| words.iter().copied().find(|word| word.eq_ignore_ascii_case(value));
        Ok(self.take(key, &format!("one of {}", words.join(", ")), read)?.unwrap_or(words[0]))
    }

    fn whole<T: FromStr>(&mut self, key: &str, default: T) -> Result<T, ImportError> {
        Ok(self.take(key, "a whole number, neither negative nor huge", |value| value.parse().ok())?.unwrap_or(default))
    }

    fn amount(&mut self, key: &str, default: f64) -> Result<f64, ImportError> {
        let read = |value: &str| value.parse().ok().filter(|amount| (0.0..1e15).contains(amount));
        Ok(self.take(key, "a number, neither negative nor huge", read)?.unwrap_or(default))
    }

    /// A share of `whole`, as a percentage.
    fn percent(&mut self, key: &str, default: f64, whole: f64) -> Result<f64, ImportError> {
        let read = |value: &str| value.parse().ok().filter(|share| (0.0..=whole).contains(share));
        Ok(self.take(key, &format!("from 0 to {whole}"), read)?.unwrap_or(default) * 100.0 / whole)
    }

    /// Each stream's share. YCSB takes the proportions as weights, whatever their sum.
    fn mix(&mut self) -> Result<Vec<(&'static str, f64)>, ImportError> {
        let mut weights = Vec::new();
        for (stream, setting, default) in OPERATIONS {
            weights.push((stream, self.amount(setting, default)?));
        }
        let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
        if sum == 0.0 {
            return Err(self.source.error("gives every operation a proportion of zero"));
        }
        Ok(weights
            .into_iter()
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(stream, weight)| (stream, weight / sum))
            .collect())
    }

    fn write_duration(&mut self, draft: &mut Draft, rate: f64) -> Result<(), ImportError> {
        let bounds = [self.amount("operationcount", 0.0)? / rate, self.amount("maxexecutiontime", 0.0)?];
        let own = bounds.into_iter().filter(|&seconds| seconds > 0.0).reduce(f64::min);
        let seconds = own.unwrap_or_default().max(LEAST_SECONDS).min(MOST_REQUESTS / rate).ceil();
        let remark = own.map_or("guess".into(), |own| format!("at this rate YCSB would stop after {} s", rounded(own)));
        draft.remarked(format!("duration = \"{seconds}s\""), &remark);
        Ok(())
    }

    /// Returns the table's name.
    fn write_table(&mut self, draft: &mut Draft) -> Result<String, ImportError> {
        let table = self.text("table", "usertable");
        let padding: u8 = self.whole("zeropadding", 1)?;
        draft.section("table", &table).line(match (self.ordered, padding) {
            (false, _) => r#"key = "user{hash}""#.into(),
            (true, 0 | 1) => r#"key = "user{n}""#.into(),
            (true, _) => format!(r#"key = "user{{n:0{padding}}}""#),
        });
        match self.whole::<u64>("recordcount", 0)? {
            0 => draft.remarked(format!("rows = {}", i32::MAX), "what YCSB takes when there is no `recordcount`"),
            rows => draft.line(format!("rows = {rows}")),
        };
        draft.remarked("presplit = 30", "guess: already spread over the servers");
        let (fields, bytes) = (self.whole::<u32>("fieldcount", 10)?, self.field_length()?);
        let row_size = format!("row_size = \"{}B\"", (f64::from(fields) * bytes).round().max(1.0));
        draft.remarked(row_size, &format!("{} of {} bytes", counted(fields.into(), "field"), rounded(bytes)));
        draft.line(r#"fields.n = { type = "sequence" }"#);
        if !self.ordered {
            draft.line(r#"fields.hash = { type = "hash", of = "n", buckets = 1_000_000_000_000_000 }"#);
        }
        Ok(table)
    }

    /// The mean length of a field.
    fn field_length(&mut self) -> Result<f64, ImportError> {
        let (min, max) = (self.whole("minfieldlength", 1)?, self.whole("fieldlength", 100)?);
        Ok(match self.word("fieldlengthdistribution", &["constant", "uniform", "zipfian", "histogram"])? {
            "uniform" => f64::midpoint(f64::from(min), f64::from(max)),
            "zipfian" => zipf_mean(min, max),
            "histogram" => {
                self.notes.push("the histogram of field lengths is not read: `fieldlength` stands in".into());
                max.into()
            }
            _ => max.into(),
        })
    }

    fn pick(&mut self) -> Result<String, ImportError> {
        let hotspot = |hot, share| format!(r#"{{ hot = "{}%", share = "{}%" }}"#, rounded(hot), rounded(share));
        let (hot, share) =
            (self.percent("hotspotdatafraction", 0.2, 1.0)?, self.percent("hotspotopnfraction", 0.8, 1.0)?);
        let distributions = ["uniform", "zipfian", "latest", "hotspot", "sequential", "exponential"];
        let (pick, difference) = match self.word("requestdistribution", &distributions)? {
            // Drawn over this many ranks whatever the table's size, so the top key always gets about 3.8%.
            "zipfian" => (format!("{{ zipf = {ZIPF}, items = 10_000_000_000 }}"), None),
            "latest" => (format!("{{ recent = {ZIPF} }}"), None),
            "hotspot" => (hotspot(hot, share), None),
            "sequential" if self.ordered => {
                (string("key-order"), Some("`sequential` requests visit each row once, by key"))
            }
            "sequential" => (string("uniform"), Some("`sequential` requests over hashed keys are drawn uniformly")),
            "exponential" => {
                let recent = self.percent("exponential.frac", 0.857_142_857_1, 1.0)?;
                let share = self.percent("exponential.percentile", 95.0, 100.0)?;
                let difference = "`exponential` requests are even within the newer rows and within the older ones";
                (hotspot(100.0 - recent, 100.0 - share), Some(difference))
            }
            _ => (string("uniform"), None),
        };
        self.notes.extend(difference.map(String::from));
        Ok(pick)
    }

    fn scan_limit(&mut self) -> Result<String, ImportError> {
        let (min, mut max) = (self.whole("minscanlength", 1)?, self.whole("maxscanlength", 1000)?);
        if min > max {
            return Err(self.source.error("has a `minscanlength` above its `maxscanlength`"));
        }
        if self.word("scanlengthdistribution", &["uniform", "zipfian"])? == "zipfian" {
            max = (2.0 * zipf_mean(min, max) - f64::from(min)).round() as u32;
            self.notes.push("Zipfian scan lengths become uniform ones with the same mean".into());
        }
        Ok(format!("{{ min = {min}, max = {max} }}"))
    }

    fn into_notes(mut self) -> Vec<String> {
        if !self.settings.is_empty() {
            let unused: Vec<_> = self.settings.keys().map(quoted).collect();
            self.notes.push(format!("these settings are not simulated: {}", unused.join(", ")));
        }
        self.notes
    }
}

/// The mean of YCSB's unscrambled Zipfian, in which `min` is the likeliest value.
fn zipf_mean(min: u32, max: u32) -> f64 {
    const EXACT_TERMS: u32 = 100_000;
    let ranks = max.saturating_sub(min).saturating_add(1);
    let exact = ranks.min(EXACT_TERMS);
    // The sum of rank^power, whose far terms an integral gives well enough.
    let sum = |power: f64| {
        let integral = |to: u32| (f64::from(to) + 0.5).powf(power + 1.0) / (power + 1.0);
        (1..=exact).map(|rank| f64::from(rank).powf(power)).sum::<f64>() + integral(ranks) - integral(exact)
    };
    f64::from(min) - 1.0 + sum(1.0 - ZIPF) / sum(-ZIPF)
}

/// Without the noise that binary fractions leave.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
