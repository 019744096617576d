//! `hhy bytecode`.

mod listing;
mod operands;

use crate::artifact::Opened;
use crate::commands::one_file;
use crate::failure::{Failure, Status, tell};
use crate::{diagnostics, findings, report, with_compiler_stack};
use clap::ArgMatches;
use hhy_format::code::{Constant, Function, FunctionName};
use hhy_project::Program;
use hhy_store::{Input, Script, Sources};
use hhy_verify::Verified;
use std::time::{Duration, Instant};

/// A program that is only looked at.
struct Subject {
    image: &'static [u8],
    program: Verified,
    /// What stands before each module's path.
    prefix: String,
    /// By module. A stripped artifact has none.
    texts: Vec<Vec<u8>>,
    compile_and_verify: Duration,
}

pub fn execute(matches: &ArgMatches) -> Status {
    let path = one_file(matches, "bytecode")?;
    let subject = with_compiler_stack(|| match Input::open(path)? {
        Input::Script(script) => Subject::of_script(script),
        Input::Artifact(file) => Subject::of_artifact(&Opened::new(path, file)?),
    })?;
    match matches.get_flag("metrics") {
        true => report::print(subject.metrics()),
        false => report::stream(|out| listing::write(out, &subject)),
    }
    .map(|()| 0)
}

impl Subject {
    fn of_script(script: Script) -> Result<Subject, Failure> {
        let prefix = script.prefix.clone();
        let program = Program::from_script(script);
        let refuse = |errors: Vec<_>| findings::refusal(&prefix, &program.sources, &errors);
        let found = hhy_syntax::check(&program.project);
        if found.iter().any(|(_, finding)| finding.is_error()) {
            return Err(refuse(found));
        }
        tell(&diagnostics::render_findings(&prefix, &program.sources, &found));
        let started = Instant::now();
        let image = program.compile().map_err(refuse)?;
        Ok(Subject { prefix, ..Subject::compiled(image, &program.sources, started)? })
    }

    /// For an artifact of another bytecode version, the code is what its sources compile to here.
    fn of_artifact(opened: &Opened) -> Result<Subject, Failure> {
        let (artifact, started) = (&opened.artifact, Instant::now());
        if !opened.is_native() {
            let (program, image) = opened.recompile()?;
            return Subject::compiled(image, &program.sources, started);
        }
        let program = hhy_store::load_code(artifact).map_err(|error| opened.damaged(error))?;
        let compile_and_verify = started.elapsed();
        let texts = if artifact.has_sources() { artifact.sources() } else { Ok(Vec::new()) };
        let (image, texts) =
            artifact.code().and_then(|image| Ok((image, texts?))).map_err(|error| opened.damaged(error))?;
        Ok(Subject { image, program, prefix: String::new(), texts, compile_and_verify })
    }

    fn compiled(image: Vec<u8>, sources: &Sources, started: Instant) -> Result<Subject, Failure> {
        let image = &*image.leak();
        let program = hhy_verify::verify(image).map_err(Failure::compiler_fault)?;
        let compile_and_verify = started.elapsed();
        let texts = sources.modules.iter().map(|module| module.bytes().into()).collect();
        Ok(Subject { image, program, prefix: String::new(), texts, compile_and_verify })
    }

    fn functions(&self) -> impl Iterator<Item = Function<'static>> {
        (0..self.program.image().functions.len()).map(|index| self.program.function(index))
    }

    /// The counts are those of the entry script alone.
    fn metrics(&self) -> String {
        let started = Instant::now();
        _ = std::hint::black_box(hhy_verify::verify(self.image));
        let verify_again = started.elapsed();
        let own = || self.functions().filter(|function| FunctionName::decode(function.debug).module == 0);
        let kernels = own()
            .flat_map(Function::decoded_constants)
            .filter(|constant| matches!(constant, Constant::Kernel(_)));
        format!(
            "{{\"bytecode_format_version\": 1, \"compile_verify_ns\": {}, \"constants\": {}, \"functions\": {}, \
             \"instructions\": {}, \"schema_version\": 1, \"source_bytes\": {}, \"stream_kernel_version\": 1, \
             \"stream_kernels\": {}, \"tool\": \"hhy bytecode --metrics\", \"verify_prepare_ns\": {}}}\n",
            self.compile_and_verify.as_nanos(),
            own().flat_map(Function::decoded_constants).count(),
            own().count(),
            own().map(|function| function.code.len()).sum::<usize>(),
            self.texts.first().map_or(0, Vec::len),
            kernels.count(),
            verify_again.as_nanos(),
        )
    }
}
