//! Imports, and the one run of each module.

use crate::scope::Scope;
use crate::{Env, Evaluator, finish_body, snapshot};
use hhy_core::fault::{Reason, StackEntry};
use hhy_core::{Context, Fault, Map, Result, Text, Value};
use hhy_format::{CoreName, Mistake, ModuleId};
use hhy_syntax::ImportTarget;
use hhy_syntax::ast::{Node, NodeId};

/// How far a module's body has got.
#[derive(Clone)]
pub(crate) enum Progress<V> {
    NotStarted,
    Running,
    Exported(V),
    Failed { raised: V, help: Option<String>, stack: Vec<StackEntry> },
}

impl<V> Progress<V> {
    pub fn map<W>(self, convert: impl FnOnce(V) -> W) -> Progress<W> {
        match self {
            Progress::NotStarted => Progress::NotStarted,
            Progress::Running => Progress::Running,
            Progress::Exported(exports) => Progress::Exported(convert(exports)),
            Progress::Failed { raised, help, stack } => {
                Progress::Failed { raised: convert(raised), help, stack }
            }
        }
    }
}

impl Evaluator {
    #[inline(never)]
    pub(crate) fn import(&self, cx: &mut Context, env: &Env, id: NodeId) -> Result<Value> {
        match env.ast.node(id) {
            Node::Import { path, alias } => {
                let exports = self.exports(cx, env, path)?;
                if let Some(alias) = alias {
                    env.scope.declare(env.text(alias), exports.clone(), false)?;
                }
                Ok(exports)
            }
            Node::ImportList { path, picks } => {
                let exports = self.exports(cx, env, path)?;
                for (exported, local) in env.ast.picks(picks) {
                    let name = env.text(exported);
                    let value = exports.as_map().and_then(|exports| exports.field(name));
                    env.scope.declare(
                        env.text(local),
                        value.ok_or(Mistake::NotExported(name))?.clone(),
                        false,
                    )?;
                }
                Ok(exports)
            }
            Node::ImportStandard(parts) => {
                let name =
                    env.ast.list(parts).iter().map(|&part| env.text(part)).collect::<Vec<_>>().join(".");
                match CoreName::from_name(&name) {
                    Some(CoreName::Http | CoreName::Datetime) => Ok(Value::NULL),
                    _ => Err(Mistake::StandardModuleNotFound(&name).into()),
                }
            }
            other => unreachable!("{other:?} is no import"),
        }
    }

    /// The exports of the module that `path` leads to, which runs now if it has not yet.
    fn exports(&self, cx: &mut Context, env: &Env, path: NodeId) -> Result<Value> {
        let target = self.modules.borrow()[env.module as usize].0.imports[&env.ast.symbol(path)];
        let module = match target {
            ImportTarget::Module(module) => module,
            ImportTarget::NotFound => return Err(Mistake::ModuleNotFound(env.text(path)).into()),
            ImportTarget::Unreadable => return Err(Mistake::ModuleUnreadable(env.text(path)).into()),
            ImportTarget::Denied => return Err(Mistake::ModuleDenied(env.text(path)).into()),
            ImportTarget::InvalidPath => return Err(Mistake::ModulePathInvalid.into()),
        };
        let progress = self.modules.borrow()[module as usize].1.clone();
        match progress {
            Progress::NotStarted => self.run_module(cx, module),
            Progress::Running => Err(Mistake::CircularImport.into()),
            Progress::Exported(exports) => Ok(exports),
            Progress::Failed { raised, help, stack } => {
                Err(Fault::restore(Reason::Raised(raised), help, stack))
            }
        }
    }

    fn run_module(&self, cx: &mut Context, module: ModuleId) -> Result<Value> {
        let env = self.begin_module(module, Scope::root())?;
        let mut exported = Vec::new();
        let ran = env.ast.items(env.ast.root()).iter().try_fold(Value::NULL, |_, &item| {
            let value = self.evaluate(cx, &env, item)?;
            exported.extend(env.ast.exported_name(item).map(|name| env.text(name)));
            Ok(value)
        });
        let entry = |name| Some((Text::from_static(name), env.scope.find(name)?.cell().get()));
        let result =
            finish_body(ran).map(|_| Value::from(exported.into_iter().filter_map(entry).collect::<Map>()));
        let progress = match result.as_ref().map_err(Fault::details) {
            Ok(exports) => Progress::Exported(exports.clone()),
            Err(details) => match &details.reason {
                Reason::Raised(raised) => Progress::Failed {
                    raised: raised.clone(),
                    help: details.help.clone(),
                    stack: details.stack.clone(),
                },
                _ => Progress::NotStarted,
            },
        };
        self.set_progress(module, progress);
        result
    }

    /// Marks a module as running in `scope`, unless it has syntax errors.
    pub(crate) fn begin_module(&self, module: ModuleId, scope: Scope) -> Result<Env> {
        let source = self.modules.borrow()[module as usize].0;
        let ast = source.syntax.as_ref().map_err(|errors| {
            Reason::ModuleSyntax(
                module,
                errors.iter().map(|error| (error.pos, error.message.clone())).collect(),
            )
        })?;
        self.set_progress(module, Progress::Running);
        let env = Env { module, ast, scope, in_loop: false };
        crate::profile::count_call(&env, ast.root());
        Ok(env)
    }

    fn set_progress(&self, module: ModuleId, progress: Progress<Value>) {
        self.modules.borrow_mut()[module as usize].1 = progress;
        snapshot::outdate_all();
    }
}
