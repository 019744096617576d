//! `hhy cache explain`: whether a run would hit, and if not, why.

use super::{Job, policy_of_run};
use crate::commands::{files_argument, one_file};
use crate::failure::{Failure, Status};
use crate::report::{self, wants_json};
use crate::settings::{self, CacheMode};
use clap::{ArgMatches, Command};
use hhy_store::cache::{MIN_SAVING, MIN_SHARE, Miss};
use serde_json::json;

pub fn define(command: Command) -> Command {
    command
        .about("Say whether a run would hit the cache, and if not, why")
        .args([settings::cache_option(), settings::policy_option(), files_argument("The entry script")])
        .after_help("Example:\n  hhy cache explain --format json app.hhy")
}

#[derive(Default)]
struct Answer {
    reason: &'static str,
    detail: String,
    path: Option<String>,
    entry: Option<String>,
}

const HIT: &str = "none";

fn answer(mut job: Job, mode: CacheMode) -> Result<Answer, Failure> {
    let found = match (mode, settings::cache()?) {
        (CacheMode::Off, _) => Err(Miss::Unavailable("the cache is turned off".into())),
        (_, None) => Err(Miss::Unavailable(settings::NO_CACHE_FOLDER.into())),
        (_, Some(cache)) => job.explain(&cache).map(|hit| cache.folder().join(hit.name.to_string())),
    };
    let miss = match found {
        Ok(entry) => {
            let (detail, entry) = ("its entry is up to date".into(), Some(entry.display().to_string()));
            return Ok(Answer { reason: HIT, detail, entry, path: None });
        }
        Err(miss) => miss,
    };
    let mut answer = Answer {
        reason: miss.reason(),
        detail: miss.describe(job.prefix()),
        path: miss.path(job.prefix()),
        entry: None,
    };
    if miss == Miss::Absent {
        let saving = job.compile().map(|fresh| fresh.saving());
        let shown =
            |saving: std::time::Duration| format!("an entry would save {:.2} ms", saving.as_secs_f64() * 1e3);
        answer.detail = match saving {
            Err(_) => format!("{}, and it does not compile", answer.detail),
            Ok(_) if mode == CacheMode::Always => format!("{}; the next run stores it", answer.detail),
            Ok(saving) if saving < MIN_SAVING => {
                answer.reason = "not_admitted";
                format!("{}, and `auto` asks for {} ms", shown(saving), MIN_SAVING.as_millis())
            }
            Ok(saving) => {
                format!(
                    "{}; {}, and a run stores it if that is {}% of its time",
                    answer.detail,
                    shown(saving),
                    MIN_SHARE * 100.0
                )
            }
        };
    }
    Ok(answer)
}

pub fn execute(matches: &ArgMatches) -> Status {
    let (json, file) = (wants_json(matches)?, one_file(matches, "cache explain")?);
    let mode = CacheMode::of_run(CacheMode::given(matches)?)?;
    let job = Job::open(file, policy_of_run(matches)?)?;
    let no_need = || {
        Failure::refused(format!("{} is an artifact that runs as it is, without the cache", file.display()))
    };
    let Answer { reason, detail, path, entry } = answer(job.ok_or_else(no_need)?, mode)?;
    if json {
        let status = if reason == HIT { "hit" } else { "miss" };
        report::print_json(
            json!({ "status": status, "reason": reason, "detail": detail, "path": path, "entry": entry }),
        )?;
    } else {
        let verdict = if reason == HIT { "hit".into() } else { format!("miss ({reason})") };
        report::print(format!("{verdict}: {}\n", report::inert(&detail)))?;
    }
    Ok(0)
}
