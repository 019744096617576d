//! The replacement text of `regex_replace`: `$1`, `${1}`, `${name}` and `$$`. Any other `$` is itself.

use super::pattern::Groups;
use hhy_core::{Result, Text, fail};
use smallvec::SmallVec;

const NO_GROUP: &[usize] = &[];

/// Literal pieces, each with the groups of which the first that took part follows it.
pub struct Template<'a>(SmallVec<[(Text, &'a [usize]); 4]>);

impl<'a> Template<'a> {
    #[inline]
    pub fn new(mut rest: &str, groups: &'a Groups) -> Result<Self> {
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
                    pieces.push((rest[..=dollar].into(), NO_GROUP));
                    rest = after.strip_prefix('$').unwrap_or(after);
                    continue;
                }
            };
            let Some(group) = groups.find(name) else {
                let advice = "write `${1}0` for a group before a digit, and `$$` for a dollar sign";
                fail!(Value, "the pattern has no group `{name}`; {advice}");
            };
            pieces.push((rest[..dollar].into(), group));
            rest = tail;
        }
        pieces.push((rest.into(), NO_GROUP));
        Ok(Template(pieces))
    }

    #[inline]
    pub fn pieces(&self) -> &[(Text, &'a [usize])] {
        &self.0
    }
}
