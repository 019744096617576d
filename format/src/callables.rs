//! The one declaration of each callable. Everything else that knows a callable derives from this table.

use crate::contract::callables;

// Variant, name, arity, effect, flags, capabilities, input -> output, summary.
callables! {
    Print "print" 0..=MANY Custom [CANCEL SEND ACTION PULLS] [] "Value..." -> "Null"
        "Writes the values with spaces between and a line break, or a Stream one item a line. Gives its last argument.";
    PrintError "print_error" 0..=MANY Custom [CANCEL SEND ACTION PULLS] [] "Value..." -> "Null"
        "Like `print`, on standard error.";
    Exit "exit" 0..=1 Custom [CANCEL SEND ACTION] [] "Int?" -> "Never"
        "Ends the run at once with that status, by default 0.";
    Length "length" 1..=1 None [SEND] [] "String | List | Map" -> "Int"
        "The number of code points, items or entries.";
    Type "type" 1..=1 None [SEND] [] "Value" -> "String"
        "The name of the value's type, such as `\"Int\"`.";
    Stream "stream" 1..=1 None [LAZY CANCEL] [] "List<T> | Map | Range" -> "Stream<T>"
        "The items of a List or Range, or a Map's entries as `{key, value}`.";
    Collect "collect" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "List<T>"
        "All the items, as a List.";
    Count "count" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "Int"
        "The number of items.";
    Take "take" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Int" -> "Stream<T>"
        "The first n items. It makes an endless Stream finite.";
    Map "map" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> U)" -> "Stream<U>"
        "The function's result for each item.";
    Where "where" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Bool)" -> "Stream<T>"
        "The items for which the function gives `true`.";
    ForEach "for_each" 2..=2 Custom [CANCEL SEND ACTION PULLS] [] "Stream<T>, Function(T -> Value)" -> "Null"
        "Calls the function on each item.";
    Sum "sum" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number"
        "The total of the numbers; 0 if there are none.";
    Reduce "reduce" 3..=3 None [CANCEL SEND PULLS] [] "Stream<T>, U, Function(State<T,U> -> U)" -> "U"
        "Folds the items from a first value. The function gets `{acc, item, index}` and gives the next `acc`.";
    Contains "contains" 2..=2 None [SEND] [] "String | List, Value" -> "Bool"
        "Whether a String holds the text, or a List an equal item.";
    Upper "upper" 1..=1 None [SEND] [] "String" -> "String"
        "The text in upper case, code point by code point.";
    Lower "lower" 1..=1 None [SEND] [] "String" -> "String"
        "The text in lower case, code point by code point.";
    Get "get" 2..=2 None [SEND] [] "List | Map | Record, Int | String" -> "Value | Null"
        "A List's item by position, or the value for a key. A missing key gives null, whatever it is looked up in.";
    Path "path" 1..=1 None [SEND] [] "String" -> "Path"
        "The text as a Path, without `.`, `..` or repeated slashes. It has `name`, `extension` and `parent`.";
    UrlResolve "url_resolve" 1..=2 None [CANCEL SEND] [] "String, String?" -> "Map"
        "Normalizes a URL, against a base if given, into `{url, scheme, host, port, path, query, fingerprint}`.";
    EncodeJson "encode_json" 1..=2 None [CANCEL SEND] [] "JsonValue, Map?" -> "String"
        "The value as JSON text. Option: `pretty`.";
    ToFloat "to_float" 1..=1 None [SEND] [] "Int | Float | String" -> "Float"
        "The number, or the number that the text spells, as a Float.";
    Throw "throw" 1..=1 Custom [CANCEL SEND ACTION] [] "Error" -> "Never"
        "Raises any value, unchanged.";
    ReadText "read_text" 1..=2 Filesystem [CANCEL SEND] [READ] "Path" -> "String"
        "The whole file. Option: `encoding`, a label such as `\"utf-16le\"`.";
    ReadLines "read_lines" 1..=2 Filesystem [LAZY CANCEL] [READ] "Path" -> "Stream<String>"
        "The file's lines, without their ends. Option: `encoding`.";
    ReadBytes "read_bytes" 1..=1 Filesystem [CANCEL SEND] [READ] "Path" -> "BytesBuffer"
        "The whole file, as raw bytes.";
    WriteText "write_text" 2..=3 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, String, Map?" -> "Path"
        "Replaces the file atomically. Options: `overwrite` (true), `create_parents` (false).";
    AppendText "append_text" 2..=2 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, String" -> "Path"
        "Adds the text to the end of the file, which is made if missing.";
    SaveText "save_text" 2..=3 Filesystem [CANCEL SEND ACTION PULLS] [WRITE] "String | Stream<String>, Path, Map?" -> "Path"
        "Like `write_text`, with the text first so that it can end a pipeline.";
    SaveLines "save_lines" 2..=3 Filesystem [CANCEL SEND ACTION PULLS] [WRITE] "Stream<String>, Path, Map?" -> "Path"
        "Writes each item and a line break, with the options of `write_text`.";
    Trim "trim" 1..=1 None [SEND] [] "String" -> "String"
        "The text without spaces, tabs and line breaks at either end.";
    StartsWith "starts_with" 2..=2 None [SEND] [] "String, String" -> "Bool"
        "Whether the first text begins with the second.";
    EndsWith "ends_with" 2..=2 None [SEND] [] "String, String" -> "Bool"
        "Whether the first text ends with the second.";
    Replace "replace" 3..=3 None [SEND] [] "String, String, String" -> "String"
        "The text with every occurrence of the second replaced by the third.";
    Split "split" 2..=2 None [SEND] [] "String, String" -> "List<String>"
        "The pieces between the separators, empty ones included.";
    Join "join" 2..=2 None [SEND] [] "List<String>, String" -> "String"
        "The Strings, with the separator between them.";
    ParseJson "parse_json" 1..=1 None [CANCEL SEND] [] "String" -> "JsonValue"
        "The value of strict JSON text.";
    Run "run" 1..=2 Process [CANCEL SEND ACTION] [RUN] "List<String>, Map?" -> "CommandResult"
        "Runs a program with no shell, giving `{exit_code, stdout, stderr, duration}`. Options: `cwd`, `stdin`, `timeout`, `max_output`, `env`.";
    Shell "shell" 1..=2 Process [CANCEL SEND ACTION] [RUN] "String, Map?" -> "CommandResult"
        "Like `run`, for a command line that `/bin/sh` interprets.";
    StdoutLines "stdout_lines" 1..=1 None [LAZY CANCEL] [] "CommandResult" -> "Stream<String>"
        "The lines that a command wrote.";
    Timeout "timeout" 2..=2 None [CANCEL SEND] [] "HttpRequest, Duration" -> "HttpRequest"
        "The request with a time limit for each attempt; the default is 30 s.";
    Retry "retry" 2..=2 None [CANCEL SEND] [] "HttpRequest, Map" -> "HttpRequest"
        "The request, repeated after a transport error, 429 or 5xx. Options: `count`, `backoff`.";
    Send "send" 1..=1 Network [CANCEL SEND ACTION] [NET] "HttpRequest" -> "HttpResponse"
        "Sends the request, giving `{status, bytes, ok}`. No status is an error here.";
    SendTo "send_to" 2..=2 Custom [CANCEL SEND ACTION] [WRITE NET] "HttpRequest, Path" -> "HttpResponse"
        "Sends the request, and saves a 2xx response's body to the file atomically.";
    ResponseBody "response_body" 1..=1 None [SEND] [] "HttpResponse" -> "String"
        "The body as text; `HttpStatusError` unless the status is 2xx.";
    ResponseBytes "response_bytes" 1..=1 None [SEND] [] "HttpResponse" -> "BytesBuffer"
        "The body as raw bytes; `HttpStatusError` unless the status is 2xx.";
    WriteBytes "write_bytes" 2..=3 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, BytesBuffer, Map?" -> "Path"
        "Like `write_text`, for raw bytes.";
    Files "files" 2..=3 Filesystem [LAZY CANCEL] [READ] "Path, String, Map?" -> "Stream<File | Directory>"
        "The entries under a folder that match a glob, each with `path`, `name`, `extension`, `size`, `modified`, `is_file`, `is_dir` and `is_symlink`. Option: `follow_symlinks`.";
    Range "range" 2..=2 None [LAZY CANCEL] [] "Int, Int" -> "Stream<Int>"
        "A Range, like `a..b`, but empty if it ends before it starts. Pipe it through `stream`.";
    FlatMap "flat_map" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Stream<U>)" -> "Stream<U>"
        "The items of each Stream that the function gives.";
    Skip "skip" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Int" -> "Stream<T>"
        "The items after the first n.";
    Inspect "inspect" 2..=2 Custom [LAZY CANCEL ACTION] [] "Stream<T>, Function(T -> Value)" -> "Stream<T>"
        "Each item unchanged, after calling the function on it.";
    Distinct "distinct" 1..=1 None [LAZY CANCEL] [] "Stream<Hashable>" -> "Stream<Hashable>"
        "The first of each set of equal items.";
    SortBy "sort_by" 3..=3 None [LAZY CANCEL] [] "Stream<T>, Map, Function(T -> Comparable)" -> "Stream<T>"
        "The items in the stable order of the function's keys. Option: `order`, `\"asc\"` or `\"desc\"`.";
    GroupBy "group_by" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Hashable)" -> "Stream<Group<T>>"
        "One `{key, values}` for each key that the function gives, in order of first appearance.";
    First "first" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "T | Null"
        "The first item, or null.";
    Last "last" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "T | Null"
        "The last item, or null.";
    Min "min" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number | Null"
        "The smallest number, or null.";
    Max "max" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number | Null"
        "The largest number, or null.";
    Any "any" 2..=2 None [CANCEL SEND PULLS] [] "Stream<T>, Function(T -> Bool)" -> "Bool"
        "Whether the function gives `true` for some item. It stops at the first.";
    All "all" 2..=2 None [CANCEL SEND PULLS] [] "Stream<T>, Function(T -> Bool)" -> "Bool"
        "Whether the function gives `true` for every item. It stops at the first `false`.";
    RegexMatch "regex_match" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "Bool"
        "Whether the pattern matches anywhere in the text.";
    RegexCaptures "regex_captures" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "Map | Null"
        "The first match as `{match, start, end, groups, named}`, with byte offsets, or null.";
    ParseCsv "parse_csv" 1..=2 None [LAZY CANCEL] [] "String | Stream<String>, Map?" -> "Stream<Map>"
        "Each record as a Map of Strings, or as a List without a header. Options: `header` (true), `delimiter`, `quote`.";
    EncodeCsv "encode_csv" 1..=2 None [LAZY CANCEL] [] "Stream<Map>, Map?" -> "Stream<String>"
        "Each row as a line, with the first row's keys as columns and the options of `parse_csv`. `escape_formulas` puts `'` before text that a spreadsheet would evaluate.";
    Processes "processes" 0..=0 Process [LAZY CANCEL] [RUN] "()" -> "Stream<Process>"
        "The running processes, each with `pid`, `name`, `cpu`, `memory`, `status` and `command`. The parentheses are optional.";
    PathJoin "path_join" 2..=2 None [SEND] [] "Path, String | Path" -> "Path"
        "The second path under the first, even if it starts with `/`.";
    IsType "is_type" 2..=2 None [SEND] [] "Value, String" -> "Bool"
        "Whether the value's type has that name.";
    ToInt "to_int" 1..=1 None [SEND] [] "Int | Float | String" -> "Int"
        "The number cut toward zero, or the Int that the text spells in decimal.";
    ByteLength "byte_length" 1..=1 None [SEND] [] "String | BytesBuffer" -> "Int"
        "The number of bytes.";
    Append "append" 2..=2 None [SEND] [] "List<T>, T" -> "List<T>"
        "A List with one more item at its end.";
    RemoveAt "remove_at" 2..=2 None [SEND] [] "List<T>, Int" -> "List<T>"
        "A List without the item at that position.";
    Require "require" 2..=2 None [SEND] [] "Map, String" -> "Value"
        "The value for a key; `KeyError` if it is missing.";
    Put "put" 3..=3 None [SEND] [] "Map, String, Value" -> "Map"
        "A Map with the key set. A new key goes last.";
    RemoveKey "remove_key" 2..=2 None [SEND] [] "Map, String" -> "Map"
        "A Map without the key.";
    TrimStart "trim_start" 1..=1 None [SEND] [] "String" -> "String"
        "Like `trim`, at the start only.";
    TrimEnd "trim_end" 1..=1 None [SEND] [] "String" -> "String"
        "Like `trim`, at the end only.";
    Copy "copy" 2..=3 Filesystem [CANCEL SEND ACTION] [READ WRITE] "Path, Path, Map?" -> "Path"
        "Copies a file to the full new name. Option: `overwrite` (false).";
    Move "move" 2..=3 Filesystem [CANCEL SEND ACTION] [READ WRITE] "Path, Path, Map?" -> "Path"
        "Renames a file or folder. Option: `overwrite` (false).";
    Remove "remove" 1..=1 Filesystem [CANCEL SEND ACTION] [WRITE] "Path" -> "Path"
        "Deletes a file, a link or an empty folder.";
    Every "every" 1..=1 None [LAZY CANCEL] [] "Duration" -> "Stream<Int>"
        "An endless Stream that waits that long before each `{index, timestamp_ns}`.";
    Watch "watch" 1..=2 Filesystem [LAZY CANCEL] [READ] "Path, Map?" -> "Stream<FileEvent>"
        "An endless Stream of changes to files, each `{kind, path, old_path, timestamp}`. Option: `recursive`.";
    OnError "on_error" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(Error -> Stream<T>)" -> "Stream<T>"
        "The items until an error, then those of the Stream that the function gives for it. As a stage, it also catches what its left side raises.";
    Parallel "parallel" 3..=3 Process [LAZY CANCEL] [] "Stream<T>, Int, Function(T -> U)" -> "Stream<U>"
        "Like `map`, in order, with up to n jobs at once. Each job works on a copy of the variables.";
    Sleep "sleep" 1..=1 None [CANCEL SEND] [] "Duration" -> "Null"
        "Waits that long.";
    Cancel "cancel" 0..=0 Custom [CANCEL SEND ACTION] [] "()" -> "Never"
        "Cancels the run, as Ctrl-C does.";
    StdinLines "stdin_lines" 0..=0 Custom [LAZY CANCEL] [] "()" -> "Stream<String>"
        "The lines of standard input.";
    RequireEnv "require_env" 1..=1 None [SEND] [ENV] "String" -> "String"
        "An environment variable's value; `KeyError` if it is not set.";
    Pick "pick" 2..=2 None [SEND] [] "Map, List<String>" -> "Map"
        "A Map of just those keys, in their order.";
    Debounce "debounce" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Duration" -> "Stream<T>"
        "Drops each item that was last seen within that time.";
    Now "now" 0..=0 None [SEND] [] "()" -> "DateTime"
        "The present time, in UTC.";
    HttpGet "http.get" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "A GET request, for `send`. Options: `headers`, `query`, `body`, `follow_redirects`, `proxy`, `max_body`, `allow_private_networks`.";
    HttpPost "http.post" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "A POST request, with a body or the options of `http.get`.";
    HttpPut "http.put" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "A PUT request, with a body or the options of `http.get`.";
    HttpDelete "http.delete" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "A DELETE request, with a body or the options of `http.get`.";
    DatetimeParse "datetime.parse" 3..=3 None [SEND] [] "String, String, String" -> "DateTime"
        "Reads a text by a `strptime` format, in a zone: `\"UTC\"` or an offset such as `\"+02:00\"`.";
    ToString "to_string" 1..=1 None [SEND] [] "Value" -> "String"
        "The value as `print` writes it.";
    FormatNumber "format_number" 2..=2 None [SEND] [] "Number, Int" -> "String"
        "The number with that many decimals.";
    PadStart "pad_start" 2..=3 None [SEND] [] "String, Int, String?" -> "String"
        "The text padded at its start to a width, with spaces or the given character.";
    PadEnd "pad_end" 2..=3 None [SEND] [] "String, Int, String?" -> "String"
        "Like `pad_start`, at the end.";
    Slice "slice" 2..=3 None [SEND] [] "String | List<T>, Int, Int?" -> "String | List<T>"
        "The part from a start up to an end. Negative positions count from the end.";
    IndexOf "index_of" 2..=2 None [SEND] [] "String | List<T>, Value" -> "Int | Null"
        "The first position of the text or item, or null.";
    Concat "concat" 2..=2 None [SEND] [] "List<T>, List<T>" -> "List<T>"
        "The items of both Lists.";
    Reverse "reverse" 1..=1 None [SEND] [] "List<T>" -> "List<T>"
        "The items, last first.";
    SetAt "set_at" 3..=3 None [SEND] [] "List<T>, Int, T" -> "List<T>"
        "A List with the item at that position replaced.";
    Keys "keys" 1..=1 None [SEND] [] "Map" -> "List<String>"
        "The keys, in order.";
    Values "values" 1..=1 None [SEND] [] "Map" -> "List<Value>"
        "The values, in order.";
    HasKey "has_key" 2..=2 None [SEND] [] "Map, String" -> "Bool"
        "Whether the Map has the key, even with a null value.";
    Merge "merge" 2..=2 None [SEND] [] "Map, Map" -> "Map"
        "The first Map with each entry of the second put into it.";
    Abs "abs" 1..=1 None [SEND] [] "Number" -> "Number"
        "The number without its sign.";
    Sqrt "sqrt" 1..=1 None [SEND] [] "Number" -> "Float"
        "The square root.";
    Pow "pow" 2..=2 None [SEND] [] "Number, Number" -> "Number"
        "The first number to the power of the second: an Int for Ints, unless the power is negative.";
    Floor "floor" 1..=1 None [SEND] [] "Number" -> "Int"
        "The nearest Int that is not greater.";
    Ceil "ceil" 1..=1 None [SEND] [] "Number" -> "Int"
        "The nearest Int that is not smaller.";
    Round "round" 1..=1 None [SEND] [] "Number" -> "Int"
        "The nearest Int; halves go away from zero.";
    Div "div" 2..=2 None [SEND] [] "Int, Int" -> "Int"
        "The quotient, cut toward zero: the partner of `%`.";
    Amount "amount" 1..=1 None [SEND] [] "Bytes | Duration | Percent" -> "Float"
        "The number of bytes, nanoseconds or percentage points.";
    Error "error" 2..=2 None [SEND] [] "String, String" -> "Error"
        "An Error of that kind and message, for `throw`.";
    RegexFindAll "regex_find_all" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "List<Map>"
        "Every match, each as `regex_captures` gives it.";
    RegexReplace "regex_replace" 3..=3 None [CANCEL SEND] [] "String, Regex, String" -> "String"
        "The text with every match replaced. `$1` and `${name}` stand for groups, and `$$` for `$`.";
    Sha256 "sha256" 1..=1 None [SEND] [] "String | BytesBuffer" -> "String"
        "The SHA-256 digest, in lower-case hex.";
    DatetimeFormat "datetime.format" 2..=2 None [SEND] [] "DateTime, String" -> "String"
        "The time at its own offset, by a `strftime` format.";
    Exists "exists" 1..=1 Filesystem [CANCEL SEND] [READ] "Path" -> "Bool"
        "Whether there is a file or folder at the path, following links.";
    MakeDir "make_dir" 1..=1 Filesystem [CANCEL SEND ACTION] [WRITE] "Path" -> "Path"
        "Makes the folder and any missing parents.";
    Asset "asset" 1..=1 None [SEND] [] "String" -> "String"
        "The text of a file beside the source, named by a literal and compiled into the program.";
    AssetBytes "asset_bytes" 1..=1 None [SEND] [] "String" -> "BytesBuffer"
        "Like `asset`, for raw bytes.";
}
