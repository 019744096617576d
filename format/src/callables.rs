//! The one declaration of each callable. Everything else that knows a callable derives from this table.

use crate::contract::callables;

// Variant, name, arity, effect, flags, capabilities, input -> output, summary.
callables! {
    Print "print" 0..=MANY Custom [CANCEL SEND ACTION PULLS] [] "Value..." -> "Null"
        "";
    PrintError "print_error" 0..=MANY Custom [CANCEL SEND ACTION PULLS] [] "Value..." -> "Null"
        "";
    Exit "exit" 0..=1 Custom [CANCEL SEND ACTION] [] "Int?" -> "Never"
        "";
    Length "length" 1..=1 None [SEND] [] "String | List | Map" -> "Int"
        "";
    Type "type" 1..=1 None [SEND] [] "Value" -> "String"
        "";
    Stream "stream" 1..=1 None [LAZY CANCEL] [] "List<T> | Map | Range" -> "Stream<T>"
        "";
    Collect "collect" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "List<T>"
        "";
    Count "count" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "Int"
        "";
    Take "take" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Int" -> "Stream<T>"
        "";
    Map "map" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> U)" -> "Stream<U>"
        "";
    Where "where" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Bool)" -> "Stream<T>"
        "";
    ForEach "for_each" 2..=2 Custom [CANCEL SEND ACTION PULLS] [] "Stream<T>, Function(T -> Value)" -> "Null"
        "";
    Sum "sum" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number"
        "";
    Reduce "reduce" 3..=3 None [CANCEL SEND PULLS] [] "Stream<T>, U, Function(State<T,U> -> U)" -> "U"
        "";
    Contains "contains" 2..=2 None [SEND] [] "String | List, Value" -> "Bool"
        "";
    Upper "upper" 1..=1 None [SEND] [] "String" -> "String"
        "";
    Lower "lower" 1..=1 None [SEND] [] "String" -> "String"
        "";
    Get "get" 2..=2 None [SEND] [] "List | Map | Record, Int | String" -> "Value | Null"
        "";
    Path "path" 1..=1 None [SEND] [] "String" -> "Path"
        "";
    UrlResolve "url_resolve" 1..=2 None [CANCEL SEND] [] "String, String?" -> "Map"
        "";
    EncodeJson "encode_json" 1..=2 None [CANCEL SEND] [] "JsonValue, Map?" -> "String"
        "";
    ToFloat "to_float" 1..=1 None [SEND] [] "Int | Float | String" -> "Float"
        "";
    Throw "throw" 1..=1 Custom [CANCEL SEND ACTION] [] "Error" -> "Never"
        "";
    ReadText "read_text" 1..=2 Filesystem [CANCEL SEND] [READ] "Path" -> "String"
        "";
    ReadLines "read_lines" 1..=2 Filesystem [LAZY CANCEL] [READ] "Path" -> "Stream<String>"
        "";
    ReadBytes "read_bytes" 1..=1 Filesystem [CANCEL SEND] [READ] "Path" -> "BytesBuffer"
        "";
    WriteText "write_text" 2..=3 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, String, Map?" -> "Path"
        "";
    AppendText "append_text" 2..=2 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, String" -> "Path"
        "";
    SaveText "save_text" 2..=3 Filesystem [CANCEL SEND ACTION PULLS] [WRITE] "String | Stream<String>, Path, Map?" -> "Path"
        "";
    SaveLines "save_lines" 2..=3 Filesystem [CANCEL SEND ACTION PULLS] [WRITE] "Stream<String>, Path, Map?" -> "Path"
        "";
    Trim "trim" 1..=1 None [SEND] [] "String" -> "String"
        "";
    StartsWith "starts_with" 2..=2 None [SEND] [] "String, String" -> "Bool"
        "";
    EndsWith "ends_with" 2..=2 None [SEND] [] "String, String" -> "Bool"
        "";
    Replace "replace" 3..=3 None [SEND] [] "String, String, String" -> "String"
        "";
    Split "split" 2..=2 None [SEND] [] "String, String" -> "List<String>"
        "";
    Join "join" 2..=2 None [SEND] [] "List<String>, String" -> "String"
        "";
    ParseJson "parse_json" 1..=1 None [CANCEL SEND] [] "String" -> "JsonValue"
        "";
    Run "run" 1..=2 Process [CANCEL SEND ACTION] [RUN] "List<String>, Map?" -> "CommandResult"
        "";
    Shell "shell" 1..=2 Process [CANCEL SEND ACTION] [RUN] "String, Map?" -> "CommandResult"
        "";
    StdoutLines "stdout_lines" 1..=1 None [LAZY CANCEL] [] "CommandResult" -> "Stream<String>"
        "";
    Timeout "timeout" 2..=2 None [CANCEL SEND] [] "HttpRequest, Duration" -> "HttpRequest"
        "";
    Retry "retry" 2..=2 None [CANCEL SEND] [] "HttpRequest, Map" -> "HttpRequest"
        "";
    Send "send" 1..=1 Network [CANCEL SEND ACTION] [NET] "HttpRequest" -> "HttpResponse"
        "";
    SendTo "send_to" 2..=2 Custom [CANCEL SEND ACTION] [WRITE NET] "HttpRequest, Path" -> "HttpResponse"
        "";
    ResponseBody "response_body" 1..=1 None [SEND] [] "HttpResponse" -> "String"
        "";
    ResponseBytes "response_bytes" 1..=1 None [SEND] [] "HttpResponse" -> "BytesBuffer"
        "";
    WriteBytes "write_bytes" 2..=3 Filesystem [CANCEL SEND ACTION] [WRITE] "Path, BytesBuffer, Map?" -> "Path"
        "";
    Files "files" 2..=3 Filesystem [LAZY CANCEL] [READ] "Path, String, Map?" -> "Stream<File | Directory>"
        "";
    Range "range" 2..=2 None [LAZY CANCEL] [] "Int, Int" -> "Stream<Int>"
        "";
    FlatMap "flat_map" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Stream<U>)" -> "Stream<U>"
        "";
    Skip "skip" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Int" -> "Stream<T>"
        "";
    Inspect "inspect" 2..=2 Custom [LAZY CANCEL ACTION] [] "Stream<T>, Function(T -> Value)" -> "Stream<T>"
        "";
    Distinct "distinct" 1..=1 None [LAZY CANCEL] [] "Stream<Hashable>" -> "Stream<Hashable>"
        "";
    SortBy "sort_by" 3..=3 None [LAZY CANCEL] [] "Stream<T>, Map, Function(T -> Comparable)" -> "Stream<T>"
        "";
    GroupBy "group_by" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(T -> Hashable)" -> "Stream<Group<T>>"
        "";
    First "first" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "T | Null"
        "";
    Last "last" 1..=1 None [CANCEL SEND PULLS] [] "Stream<T>" -> "T | Null"
        "";
    Min "min" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number | Null"
        "";
    Max "max" 1..=1 None [CANCEL SEND PULLS] [] "Stream<Number>" -> "Number | Null"
        "";
    Any "any" 2..=2 None [CANCEL SEND PULLS] [] "Stream<T>, Function(T -> Bool)" -> "Bool"
        "";
    All "all" 2..=2 None [CANCEL SEND PULLS] [] "Stream<T>, Function(T -> Bool)" -> "Bool"
        "";
    RegexMatch "regex_match" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "Bool"
        "";
    RegexCaptures "regex_captures" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "Map | Null"
        "";
    ParseCsv "parse_csv" 1..=2 None [LAZY CANCEL] [] "String | Stream<String>, Map?" -> "Stream<Map>"
        "";
    EncodeCsv "encode_csv" 1..=2 None [LAZY CANCEL] [] "Stream<Map>, Map?" -> "Stream<String>"
        "";
    Processes "processes" 0..=0 Process [LAZY CANCEL] [RUN] "()" -> "Stream<Process>"
        "";
    PathJoin "path_join" 2..=2 None [SEND] [] "Path, String | Path" -> "Path"
        "";
    IsType "is_type" 2..=2 None [SEND] [] "Value, String" -> "Bool"
        "";
    ToInt "to_int" 1..=1 None [SEND] [] "Int | Float | String" -> "Int"
        "";
    ByteLength "byte_length" 1..=1 None [SEND] [] "String | BytesBuffer" -> "Int"
        "";
    Append "append" 2..=2 None [SEND] [] "List<T>, T" -> "List<T>"
        "";
    RemoveAt "remove_at" 2..=2 None [SEND] [] "List<T>, Int" -> "List<T>"
        "";
    Require "require" 2..=2 None [SEND] [] "Map, String" -> "Value"
        "";
    Put "put" 3..=3 None [SEND] [] "Map, String, Value" -> "Map"
        "";
    RemoveKey "remove_key" 2..=2 None [SEND] [] "Map, String" -> "Map"
        "";
    TrimStart "trim_start" 1..=1 None [SEND] [] "String" -> "String"
        "";
    TrimEnd "trim_end" 1..=1 None [SEND] [] "String" -> "String"
        "";
    Copy "copy" 2..=3 Filesystem [CANCEL SEND ACTION] [READ WRITE] "Path, Path, Map?" -> "Path"
        "";
    Move "move" 2..=3 Filesystem [CANCEL SEND ACTION] [READ WRITE] "Path, Path, Map?" -> "Path"
        "";
    Remove "remove" 1..=1 Filesystem [CANCEL SEND ACTION] [WRITE] "Path" -> "Path"
        "";
    Every "every" 1..=1 None [LAZY CANCEL] [] "Duration" -> "Stream<Int>"
        "";
    Watch "watch" 1..=2 Filesystem [LAZY CANCEL] [READ] "Path, Map?" -> "Stream<FileEvent>"
        "";
    OnError "on_error" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Function(Error -> Stream<T>)" -> "Stream<T>"
        "";
    Parallel "parallel" 3..=3 Process [LAZY CANCEL] [] "Stream<T>, Int, Function(T -> U)" -> "Stream<U>"
        "";
    Sleep "sleep" 1..=1 None [CANCEL SEND] [] "Duration" -> "Null"
        "";
    Cancel "cancel" 0..=0 Custom [CANCEL SEND ACTION] [] "()" -> "Never"
        "";
    StdinLines "stdin_lines" 0..=0 Custom [LAZY CANCEL] [] "()" -> "Stream<String>"
        "";
    RequireEnv "require_env" 1..=1 None [SEND] [ENV] "String" -> "String"
        "";
    Pick "pick" 2..=2 None [SEND] [] "Map, List<String>" -> "Map"
        "";
    Debounce "debounce" 2..=2 None [LAZY CANCEL] [] "Stream<T>, Duration" -> "Stream<T>"
        "";
    Now "now" 0..=0 None [SEND] [] "()" -> "DateTime"
        "";
    HttpGet "http.get" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "";
    HttpPost "http.post" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "";
    HttpPut "http.put" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "";
    HttpDelete "http.delete" 1..=2 None [SEND] [] "String, Map?" -> "HttpRequest"
        "";
    DatetimeParse "datetime.parse" 3..=3 None [SEND] [] "String, String, String" -> "DateTime"
        "";
    ToString "to_string" 1..=1 None [SEND] [] "Value" -> "String"
        "";
    FormatNumber "format_number" 2..=2 None [SEND] [] "Number, Int" -> "String"
        "";
    PadStart "pad_start" 2..=3 None [SEND] [] "String, Int, String?" -> "String"
        "";
    PadEnd "pad_end" 2..=3 None [SEND] [] "String, Int, String?" -> "String"
        "";
    Slice "slice" 2..=3 None [SEND] [] "String | List<T>, Int, Int?" -> "String | List<T>"
        "";
    IndexOf "index_of" 2..=2 None [SEND] [] "String | List<T>, Value" -> "Int | Null"
        "";
    Concat "concat" 2..=2 None [SEND] [] "List<T>, List<T>" -> "List<T>"
        "";
    Reverse "reverse" 1..=1 None [SEND] [] "List<T>" -> "List<T>"
        "";
    SetAt "set_at" 3..=3 None [SEND] [] "List<T>, Int, T" -> "List<T>"
        "";
    Keys "keys" 1..=1 None [SEND] [] "Map" -> "List<String>"
        "";
    Values "values" 1..=1 None [SEND] [] "Map" -> "List<Value>"
        "";
    HasKey "has_key" 2..=2 None [SEND] [] "Map, String" -> "Bool"
        "";
    Merge "merge" 2..=2 None [SEND] [] "Map, Map" -> "Map"
        "";
    Abs "abs" 1..=1 None [SEND] [] "Number" -> "Number"
        "";
    Sqrt "sqrt" 1..=1 None [SEND] [] "Number" -> "Float"
        "";
    Pow "pow" 2..=2 None [SEND] [] "Number, Number" -> "Number"
        "";
    Floor "floor" 1..=1 None [SEND] [] "Number" -> "Int"
        "";
    Ceil "ceil" 1..=1 None [SEND] [] "Number" -> "Int"
        "";
    Round "round" 1..=1 None [SEND] [] "Number" -> "Int"
        "";
    Div "div" 2..=2 None [SEND] [] "Int, Int" -> "Int"
        "";
    Amount "amount" 1..=1 None [SEND] [] "Bytes | Duration | Percent" -> "Float"
        "";
    Error "error" 2..=2 None [SEND] [] "String, String" -> "Error"
        "";
    RegexFindAll "regex_find_all" 2..=2 None [CANCEL SEND] [] "String, Regex" -> "List<Map>"
        "";
    RegexReplace "regex_replace" 3..=3 None [CANCEL SEND] [] "String, Regex, String" -> "String"
        "";
    Sha256 "sha256" 1..=1 None [SEND] [] "String | BytesBuffer" -> "String"
        "";
    DatetimeFormat "datetime.format" 2..=2 None [SEND] [] "DateTime, String" -> "String"
        "";
    Exists "exists" 1..=1 Filesystem [CANCEL SEND] [READ] "Path" -> "Bool"
        "";
    MakeDir "make_dir" 1..=1 Filesystem [CANCEL SEND ACTION] [WRITE] "Path" -> "Path"
        "";
    Asset "asset" 1..=1 None [SEND] [] "String" -> "String"
        "";
    AssetBytes "asset_bytes" 1..=1 None [SEND] [] "String" -> "BytesBuffer"
        "";
}
