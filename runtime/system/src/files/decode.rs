//! Turns an input's bytes into text, a block at a time.

use super::input::Input;
use crate::arguments::Options;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use hhy_core::{Code, Context, Fault, Result, Value, fail};

/// The `encoding` in the options of `who`.
pub fn encoding(who: &str, options: Option<&Value>) -> Result<&'static Encoding> {
    let Some(label) = Options::new(who, options)?.typed("encoding", "a String", Value::as_str)? else {
        return Ok(UTF_8);
    };
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) => Ok(encoding),
        None => fail!(Value, "unknown encoding {label:?}; use a label such as \"gbk\" or \"utf-16le\""),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    More,
    Ended,
    /// What follows the text so far is not in the encoding.
    Malformed,
}

pub struct TextInput {
    pub input: Input,
    bytes: Vec<u8>,
    /// The start of a UTF-8 character that the last read cut, kept at the front of `bytes`.
    carried: usize,
    /// `None` for UTF-8, which only needs checking.
    decoder: Option<Decoder>,
}

impl TextInput {
    pub fn new(input: Input, encoding: &'static Encoding) -> TextInput {
        let decoder = (encoding != UTF_8).then(|| encoding.new_decoder());
        TextInput { bytes: input.buffer(), input, carried: 0, decoder }
    }

    /// Adds the next block to `text`.
    pub fn fill(&mut self, cx: &mut Context, text: &mut String) -> Result<Progress> {
        let count = self.input.read(cx, &mut self.bytes[self.carried..])?;
        let bytes = &self.bytes[..self.carried + count];
        let is_sound = match &mut self.decoder {
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length_without_replacement(count).unwrap_or_default());
                decoder.decode_to_string_without_replacement(bytes, text, count == 0).0
                    == DecoderResult::InputEmpty
            }
            None => {
                let whole = if count == 0 { bytes.len() } else { end_of_whole_characters(bytes) };
                let checked = simdutf8::basic::from_utf8(&bytes[..whole]);
                text.push_str(
                    checked.unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |it| it.valid())),
                );
                let is_sound = checked.is_ok();
                self.carried = bytes.len() - whole;
                self.bytes.copy_within(whole..whole + self.carried, 0);
                is_sound
            }
        };
        Ok(match (is_sound, count) {
            (false, _) => Progress::Malformed,
            (true, 0) => Progress::Ended,
            (true, _) => Progress::More,
        })
    }

    /// The error for [`Progress::Malformed`].
    #[cold]
    pub fn malformed(&self, line: u64) -> Fault {
        let encoding = self.decoder.as_ref().map_or(UTF_8, Decoder::encoding).name();
        let remedy = if self.input.is_stdin() {
            "convert it first, or read the file with the `encoding` option"
        } else {
            "give its encoding, as in {encoding: \"windows-1252\"}, \"gbk\" or \"utf-16le\""
        };
        Fault::new(
            Code::Utf8,
            format!("line {line} of {} is not valid {encoding}; {remedy}", self.input.name),
        )
    }
}

/// The length of `bytes` without a UTF-8 character that is cut off at its end.
fn end_of_whole_characters(bytes: &[u8]) -> usize {
    let tail = bytes.iter().rev().take(3).enumerate();
    match tail.map(|(after, byte)| (after + 1, byte.leading_ones() as usize)).find(|(_, ones)| *ones != 1) {
        Some((present, length)) if length > present => bytes.len() - present,
        _ => bytes.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::end_of_whole_characters;

    #[test]
    fn every_cut_backs_up_to_a_character_boundary() {
        let text = "aé€😀😀€éa";
        for cut in 0..=text.len() {
            assert_eq!(end_of_whole_characters(&text.as_bytes()[..cut]), text.floor_char_boundary(cut));
        }
    }
}
