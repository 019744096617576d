//! `hhy-differ HHY FIRST..END`: compares the engines on a range of seeds.

use std::io;
use std::mem::discriminant;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use clap::{ArgAction, ArgMatches, Command, arg, value_parser};
use hhy_generator::{Engines, Environment, Program, Size, Verdict, shrink};

const PROGRESS_EVERY: u64 = 5000;

fn command() -> Command {
    Command::new("hhy-differ").about("Compares the AST evaluator with the artifact, on random programs").args(
        [
            arg!(<HHY> "The binary to test").value_parser(|text: &str| fs_err::canonicalize(text)),
            arg!(<SEEDS> "FIRST..END, or one seed").value_parser(seeds),
            arg!(--env <VARIABLES> "NAME=VALUE,... for the artifact; each use adds a run of it")
                .value_parser(environment)
                .action(ArgAction::Append),
            arg!(--save <FOLDER> "Write each failing program to FOLDER/SEED")
                .value_parser(value_parser!(PathBuf)),
            arg!(--shrink "Cut each failing program down, and print it"),
            arg!(--short "Make programs of one file and a few items"),
            arg!(--show "Print the programs, and run nothing"),
            arg!(--jobs <N> "Programs at once")
                .value_parser(value_parser!(u16).range(1..))
                .default_value("2"),
            arg!(--failures <N> "Stop after this many").value_parser(value_parser!(u64)).default_value("10"),
            arg!(--seconds <N> "The time allowed for one run")
                .value_parser(value_parser!(u64))
                .default_value("20"),
        ],
    )
}

fn seeds(text: &str) -> Result<Range<u64>, std::num::ParseIntError> {
    match text.split_once("..") {
        Some((first, end)) => Ok(first.parse()?..end.parse()?),
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1)),
    }
}

fn environment(text: &str) -> Result<Environment, &'static str> {
    let variable = |part: &str| part.split_once('=').map(|(name, value)| (name.into(), value.into()));
    text.split(',').map(variable).collect::<Option<_>>().ok_or("expected NAME=VALUE")
}

struct Campaign {
    options: ArgMatches,
    engines: Engines,
    seeds: Range<u64>,
    started: AtomicU64,
    agreed: AtomicU64,
    ran_to_end: AtomicU64,
    failed: AtomicU64,
}

fn option<T: Clone + Send + Sync + 'static>(options: &ArgMatches, name: &str) -> T {
    options.get_one::<T>(name).expect("it is required, or has a default").clone()
}

fn size(options: &ArgMatches) -> Size {
    if options.get_flag("short") { Size::Short } else { Size::Long }
}

impl Campaign {
    fn work(&self) -> io::Result<()> {
        while self.failed.load(Relaxed) < option(&self.options, "failures") {
            let index = self.started.fetch_add(1, Relaxed);
            let seed = self.seeds.start.saturating_add(index);
            if seed >= self.seeds.end {
                break;
            }
            if index > 0 && index.is_multiple_of(PROGRESS_EVERY) {
                eprintln!("at seed {seed}");
            }
            let program = Program::of_size(seed, size(&self.options));
            match self.engines.compare(&program)? {
                Verdict::Agree(outcome) => {
                    self.agreed.fetch_add(1, Relaxed);
                    self.ran_to_end.fetch_add(u64::from(outcome.status == Some(0)), Relaxed);
                }
                verdict => self.report(seed, program, verdict)?,
            }
        }
        Ok(())
    }

    fn report(&self, seed: u64, mut program: Program, mut verdict: Verdict) -> io::Result<()> {
        self.failed.fetch_add(1, Relaxed);
        let mut listing = String::new();
        // Nearly any cut would leave an unusable program unusable, for another reason.
        if self.options.get_flag("shrink") && !matches!(verdict, Verdict::Unusable(_)) {
            let fails_alike = |smaller: &Program| {
                self.engines
                    .compare(smaller)
                    .is_ok_and(|found| discriminant(&found) == discriminant(&verdict))
            };
            program = shrink(program, fails_alike);
            verdict = self.engines.compare(&program)?;
            listing = program.to_string();
        }
        println!("seed {seed}: {verdict}\n{listing}");
        let folder = self.options.get_one::<PathBuf>("save");
        folder.map_or(Ok(()), |folder| program.write_to(&folder.join(seed.to_string())))
    }
}

fn main() -> io::Result<ExitCode> {
    let options = command().get_matches();
    let seeds: Range<u64> = option(&options, "SEEDS");
    if options.get_flag("show") {
        seeds.for_each(|seed| print!("{}", Program::of_size(seed, size(&options))));
        return Ok(ExitCode::SUCCESS);
    }
    let engines = Engines {
        hhy: option(&options, "HHY"),
        environments: options.get_many("env").map_or(vec![Vec::new()], |each| each.cloned().collect()),
        patience: Duration::from_secs(option(&options, "seconds")),
    };
    let jobs: u16 = option(&options, "jobs");
    let [started, agreed, ran_to_end, failed] = Default::default();
    let campaign = Campaign { options, engines, seeds, started, agreed, ran_to_end, failed };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(|| campaign.work())).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("the generator panicked"))
    })?;
    let [agreed, ran_to_end, failed] =
        [campaign.agreed, campaign.ran_to_end, campaign.failed].map(AtomicU64::into_inner);
    println!("{agreed} agreed ({ran_to_end} of them ended with status 0), {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0)))
}
