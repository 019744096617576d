//! The detail line that `--dry-run` writes under a plan line.

use hhy_core::{Context, Result, display, output};

/// Names what a call acts on, if this is a dry run, and says whether it is. `subjects` must hold no secret.
pub fn describe(cx: &Context, subjects: &[(&str, &str)]) -> Result<bool> {
    if cx.settings.dry_run {
        let mut line = String::from(" ");
        for (label, subject) in subjects {
            line.extend([" ", label, "="]);
            display::write_quoted(&mut line, subject);
        }
        line.push('\n');
        output::write_error(&line)?;
    }
    Ok(cx.settings.dry_run)
}
