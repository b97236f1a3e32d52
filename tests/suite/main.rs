//! The integration tests, in one binary so that they link once.
mod advise;
mod browser;
mod built_ins;
mod command_line;
mod datafile;
mod findings;
mod import;
mod layers;
mod manual;
mod output_folder;
mod patterns;
mod report;
mod report_fixtures;
mod scenario_file;
mod study;
mod units;
mod workspace;
