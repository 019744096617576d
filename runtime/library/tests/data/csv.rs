use crate::{call, context, jumble, map, pick, strings};
use fastrand::Rng;
use hhy_core::{List, Result, Value};
use hhy_format::Builtin::{EncodeCsv, ParseCsv, Stream};

/// The non-ASCII ones share their first byte.
const DIALECTS: [(char, char); 4] = [(',', '"'), ('\t', '\''), (' ', '"'), ('§', '«')];
const PIECES: [&str; 14] =
    ["a", "a longer piece", ",", ",", "\"", "\"", "'", "\t", " ", "\n", "§", "«", "°", "\r\n"];

fn options((delimiter, quote): (char, char)) -> Value {
    let [delimiter, quote] = [delimiter, quote].map(|mark| mark.to_string().into());
    map([("header", false.into()), ("delimiter", delimiter), ("quote", quote)])
}

fn parse(input: Value, dialect: (char, char)) -> Result<Vec<Vec<String>>> {
    let mut flow = call(ParseCsv, [input, options(dialect)])?.as_stream().unwrap().claim()?;
    std::iter::from_fn(|| flow.next(&mut context()).transpose()).map(|row| Ok(strings(&row?))).collect()
}

/// The rules, one character at a time.
fn parse_plainly(text: &str, (delimiter, quote): (char, char)) -> Option<Vec<Vec<String>>> {
    enum State {
        Start,
        Bare,
        Quoted,
        AtQuote,
        Closed,
    }
    let (mut rows, mut row, mut field, mut state) = (Vec::new(), Vec::new(), String::new(), State::Start);
    for character in text.lines().flat_map(|line| line.chars().chain(['\n'])) {
        state = match state {
            State::Start if character == quote => State::Quoted,
            State::Quoted if character == quote => State::AtQuote,
            State::Quoted | State::AtQuote if matches!(state, State::Quoted) || character == quote => {
                field.push(character);
                State::Quoted
            }
            _ if character == delimiter || character == '\n' => {
                row.push(std::mem::take(&mut field));
                if character == '\n' {
                    rows.push(std::mem::take(&mut row));
                }
                State::Start
            }
            State::Start | State::Bare => {
                field.push(character);
                State::Bare
            }
            _ => matches!(character, ' ' | '\t').then_some(State::Closed)?,
        };
    }
    matches!(state, State::Start).then_some(rows)
}

#[test]
fn any_text_is_read_as_a_plain_state_machine_reads_it() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let (text, dialect) = (jumble(&mut rng, &PIECES, 50), pick(&mut rng, &DIALECTS));
        let expected = parse_plainly(&text, dialect);
        let lines = call(Stream, [text.lines().map(Value::from).collect::<List>().into()]).unwrap();
        assert_eq!(parse(text.as_str().into(), dialect).ok(), expected, "{text:?}");
        assert_eq!(parse(lines, dialect).ok(), expected, "{text:?}");
    }
}

#[test]
fn encoded_rows_read_back_the_same() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..5000 {
        let dialect = pick(&mut rng, &DIALECTS);
        let row: Vec<_> = (0..rng.usize(1..20)).map(|_| jumble(&mut rng, &PIECES, 4)).collect();
        let list: List = row.iter().map(|field| field.as_str().into()).collect();
        let rows = call(Stream, [List::take_from(&mut [list.into()]).into()]).unwrap();
        assert_eq!(parse(call(EncodeCsv, [rows, options(dialect)]).unwrap(), dialect).unwrap(), [row]);
    }
}
