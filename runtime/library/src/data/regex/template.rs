//! The replacement text of `regex_replace`: `$1`, `${1}`, `${name}` and `$$`. Any other `$` is itself.

use super::pattern::Groups;
use hhy_core::{Result, Text, fail};
use smallvec::SmallVec;

/// Literal pieces, each with the group that follows it, if any.
pub struct Template(SmallVec<[(Text, Option<usize>); 4]>);

impl Template {
    #[inline]
    pub fn new(mut rest: &str, groups: &Groups) -> Result<Template> {
        let mut pieces = SmallVec::new();
        while let Some(dollar) = rest.bytes().position(|byte| byte == b'$') {
            let after = &rest[dollar + 1..];
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let (name, tail) = match after.strip_prefix('{').map(|braced| braced.split_once('}')) {
                Some(Some(parts)) => parts,
                Some(None) => {
                    fail!(Value, "`${{` in the replacement is never closed; write `$$` for a dollar sign")
                }
                None if digits > 0 => after.split_at(digits),
                None => {
                    pieces.push((rest[..=dollar].into(), None));
                    rest = after.strip_prefix('$').unwrap_or(after);
                    continue;
                }
            };
            let Some(group) = groups.find(name) else {
                let advice = "write `${1}0` for a group before a digit, and `$$` for a dollar sign";
                fail!(Value, "the pattern has no group `{name}`; {advice}");
            };
            pieces.push((rest[..dollar].into(), Some(group)));
            rest = tail;
        }
        pieces.push((rest.into(), None));
        Ok(Template(pieces))
    }

    #[inline]
    pub fn pieces(&self) -> &[(Text, Option<usize>)] {
        &self.0
    }
}
