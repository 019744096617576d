//! The kinds and codes of run-time errors.

macro_rules! error_codes {
    ($($kind:ident $status:literal { $($variant:ident $name:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum ErrorCode { $($($variant,)*)* }

        impl ErrorCode {
            /// `ALL[code as usize] == code`.
            pub const ALL: &'static [ErrorCode] = &[$($(ErrorCode::$variant,)*)*];

            /// An Error's `code`.
            pub fn name(self) -> &'static str {
                match self { $($(ErrorCode::$variant => $name,)*)* }
            }

            /// An Error's `kind`.
            pub fn kind(self) -> &'static str {
                match self { $($(ErrorCode::$variant)|* => stringify!($kind),)* }
            }

            /// The exit status for an uncaught Error of this kind.
            pub fn status_of_kind(kind: &str) -> u8 {
                [$((stringify!($kind), $status)),*].into_iter().find(|row| row.0 == kind).map_or(1, |row| row.1)
            }
        }
    };
}

error_codes! {
    TypeError 1 { Type "HHY_TYPE" JsonEncode "HHY_JSON_ENCODE" }
    ValueError 1 {
        Value "HHY_VALUE" IntOverflow "HHY_INT_OVERFLOW" IntLiteral "HHY_INT_LITERAL" JsonParse "HHY_JSON_PARSE"
        DatetimeParse "HHY_DATETIME_PARSE" Timezone "HHY_TIMEZONE" UrlInvalid "HHY_URL_INVALID"
        RegexPattern "HHY_REGEX_PATTERN" RegexExecution "HHY_REGEX_EXECUTION"
    }
    IndexError 1 { Index "HHY_INDEX" }
    KeyError 1 { MapKey "HHY_MAP_KEY" PathMember "HHY_PATH_MEMBER" EnvKey "HHY_ENV_KEY" ModuleExport "HHY_MODULE_EXPORT" }
    CheckError 1 { Check "HHY_CHECK" }
    ModuleNotFoundError 1 { ModuleNotFound "HHY_MODULE_NOT_FOUND" }
    PlanError 1 { UnboundedBarrier "HHY_UNBOUNDED_BARRIER" }
    EncodingError 1 {
        Utf8 "HHY_UTF8" PathUtf8 "HHY_PATH_UTF8" ProcessUtf8 "HHY_PROCESS_UTF8" HttpUtf8 "HHY_HTTP_UTF8"
        ArgUtf8 "HHY_ARG_UTF8" EnvUtf8 "HHY_ENV_UTF8" SystemUtf8 "HHY_SYSTEM_UTF8"
    }
    ResourceLimitError 1 {
        RecursionLimit "HHY_RECURSION_LIMIT" MemoryLimit "HHY_MEMORY_LIMIT" OpenFileLimit "HHY_OPEN_FILE_LIMIT"
        FileSize "HHY_FILE_SIZE" ProcessLimit "HHY_PROCESS_LIMIT" ProcessOutputLimit "HHY_PROCESS_OUTPUT_LIMIT"
        ParallelLimit "HHY_PARALLEL_LIMIT" DebounceKeyLimit "HHY_DEBOUNCE_KEY_LIMIT"
        HttpBodyLimit "HHY_HTTP_BODY_LIMIT" RegexPatternLimit "HHY_REGEX_PATTERN_LIMIT"
        RegexInputLimit "HHY_REGEX_INPUT_LIMIT" RegexCaptureLimit "HHY_REGEX_CAPTURE_LIMIT"
        RegexExecutionLimit "HHY_REGEX_EXECUTION_LIMIT"
    }
    IoError 4 { Io "HHY_IO" WatchOpen "HHY_WATCH_OPEN" WatchWait "HHY_WATCH_WAIT" WatchRebuild "HHY_WATCH_REBUILD" }
    PermissionError 4 { Permission "HHY_PERMISSION" }
    ProcessError 4 { Process "HHY_PROCESS" ProcessSnapshot "HHY_PROCESS_SNAPSHOT" }
    HttpError 4 { HttpInit "HHY_HTTP_INIT" HttpTransport "HHY_HTTP_TRANSPORT" HttpPrivateNetwork "HHY_HTTP_PRIVATE_NETWORK" }
    HttpStatusError 4 { HttpStatus "HHY_HTTP_STATUS" }
    TimeoutError 5 { RuntimeTimeout "HHY_RUNTIME_TIMEOUT" ProcessTimeout "HHY_PROCESS_TIMEOUT" }
    CancelledError 5 { Cancelled "HHY_CANCELLED" }
}
