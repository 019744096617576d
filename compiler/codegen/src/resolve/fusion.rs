//! Decides which pipelines become one loop. Their closures are then blocks of the function around them.

use super::{Binding, Known, Resolver};
use hhy_format::Builtin;
use hhy_format::code::Fusion;
use hhy_format::contract::flag;
use hhy_syntax::ast::{Node, NodeId};

const MAX_STAGES: usize = 32;
const MAX_FUSED_DEPTH: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// `collection |> stream`, where `call` is that stage.
    Collection { collection: NodeId, call: NodeId },
    /// An expression that should give a Stream.
    Stream(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub node: NodeId,
    pub builtin: Builtin,
    /// The count of `take` or `skip`, the options of `sort_by`, or the start of `reduce`.
    pub argument: Option<NodeId>,
    /// A closure, or the name of a builtin or top-level function.
    pub function: Option<NodeId>,
}

#[derive(Debug)]
pub struct Pipeline {
    pub source: Source,
    pub stages: Vec<Stage>,
    /// `None` where `for` or `flat_map` consumes it.
    pub terminal: Option<Stage>,
}

/// Whether a callable that can be fused takes an argument, and a function.
fn shape(builtin: Builtin) -> Option<(bool, bool)> {
    use Builtin::*;
    Some(match builtin {
        Distinct | Collect | Count | First | Last | Sum | Min | Max => (false, false),
        Map | Where | Inspect | FlatMap | GroupBy | Any | All | ForEach => (false, true),
        Take | Skip => (true, false),
        SortBy | Reduce => (true, true),
        _ => return None,
    })
}

impl<'a> Resolver<'a> {
    /// The builtin that a stage or call is sure to call, and its written arguments.
    fn builtin_call(&mut self, call: NodeId) -> Option<(Builtin, &'a [NodeId])> {
        let (callee, arguments) = self.ast.call_parts(call);
        match self.peek(callee)? {
            Binding::Builtin(builtin) => Some((builtin, arguments)),
            _ => None,
        }
    }

    fn stage(&mut self, node: NodeId) -> Result<Stage, Fusion> {
        let (builtin, arguments) = self.builtin_call(node).ok_or(Fusion::UnsupportedSource)?;
        let (argument, function) = match (shape(builtin), arguments) {
            (Some((false, false)), []) => (None, None),
            (Some((true, false)), &[argument]) => (Some(argument), None),
            (Some((false, true)), &[function]) => (None, Some(function)),
            (Some((true, true)), &[argument, function]) => (Some(argument), Some(function)),
            _ => return Err(Fusion::UnsupportedSource),
        };
        if function.is_some_and(|function| !self.is_static_function(function)) {
            Err(Fusion::DynamicCallable)
        } else if builtin == Builtin::SortBy && !argument.is_some_and(|options| self.is_plain_order(options))
        {
            Err(Fusion::UnsupportedExpression)
        } else {
            Ok(Stage { node, builtin, argument, function })
        }
    }

    fn is_static_function(&mut self, node: NodeId) -> bool {
        match self.peek(node) {
            Some(Binding::Builtin(builtin)) => {
                !matches!(builtin, Builtin::Processes | Builtin::Asset | Builtin::AssetBytes)
            }
            Some(Binding::Variable(id)) => matches!(self.variable(id).known, Known::Function(_)),
            _ => matches!(self.ast.node(node), Node::Closure { .. }),
        }
    }

    /// Whether the options of `sort_by` are a literal that it accepts.
    fn is_plain_order(&self, options: NodeId) -> bool {
        let ast = self.ast;
        let is_order = |&entry: &NodeId| match ast.node(entry) {
            Node::Entry { value, .. } => {
                matches!(ast.node(value), Node::Str(text) if matches!(ast.text(text), "asc" | "desc"))
            }
            _ => false,
        };
        matches!(ast.node(options), Node::Map(entries) if ast.list(entries).iter().all(is_order))
    }

    /// The longest run of lazy stages that ends at `node`, and why it goes back no further.
    fn lazy_chain(&mut self, mut node: NodeId) -> (Pipeline, Fusion) {
        let mut stages = Vec::new();
        let (source, obstacle) = loop {
            let (input, call) = match self.ast.node(node) {
                Node::Pipe { input, stage } => (Some(input), stage),
                Node::Call { .. } => (None, node),
                _ => break (Source::Stream(node), Fusion::UnsupportedSource),
            };
            if let (Some(collection), Some((Builtin::Stream, [])))
            | (None, Some((Builtin::Stream, &[collection]))) = (input, self.builtin_call(call))
            {
                break (Source::Collection { collection, call }, Fusion::Loop);
            }
            match (input, self.stage(call)) {
                _ if stages.len() == MAX_STAGES => break (Source::Stream(node), Fusion::TooManyStages),
                (Some(input), Ok(stage)) if stage.builtin.contract().has(flag::LAZY) => {
                    stages.push(stage);
                    node = input;
                }
                (_, stage) => break (Source::Stream(node), stage.err().unwrap_or(Fusion::UnsupportedSource)),
            }
        };
        stages.reverse();
        (Pipeline { source, stages, terminal: None }, obstacle)
    }

    /// Resolves a pipeline that ends in a terminal, if it is worth fusing.
    pub(super) fn fuse_closed(&mut self, pipe: NodeId) -> bool {
        let Node::Pipe { input, stage } = self.ast.node(pipe) else { return false };
        let consumer = self.builtin_call(stage).map(|(builtin, _)| builtin);
        let Some(consumer) = consumer.filter(|builtin| builtin.contract().has(flag::PULLS)) else {
            return false;
        };
        let obstacle = match self.stage(stage) {
            _ if self.fused_depth >= MAX_FUSED_DEPTH => Fusion::TooManyStages,
            Ok(terminal) => {
                let (pipeline, obstacle) = self.lazy_chain(input);
                if obstacle == Fusion::Loop || !pipeline.stages.is_empty() || terminal.function.is_some() {
                    self.accept(pipe, Pipeline { terminal: Some(terminal), ..pipeline });
                    return true;
                }
                obstacle
            }
            Err(obstacle) if shape(consumer).is_some() => obstacle,
            Err(_) if self.lazy_chain(input).0.stages.is_empty() => return false,
            Err(_) => Fusion::UnsupportedStream,
        };
        self.bind(pipe, Binding::NotFused(obstacle));
        false
    }

    /// Resolves a pipeline that `for` or `flat_map` consumes, if it is worth fusing.
    pub(super) fn fuse_open(&mut self, node: NodeId) -> bool {
        let (pipeline, obstacle) = self.lazy_chain(node);
        let fuses =
            self.fused_depth < MAX_FUSED_DEPTH && (obstacle == Fusion::Loop || !pipeline.stages.is_empty());
        if fuses {
            self.accept(node, pipeline);
        }
        fuses
    }

    fn accept(&mut self, node: NodeId, pipeline: Pipeline) {
        match pipeline.source {
            Source::Collection { collection: source, .. } | Source::Stream(source) => self.node(source),
        }
        for stage in pipeline.stages.iter().chain(&pipeline.terminal) {
            self.nodes += 4;
            self.found.builtins.insert(stage.builtin);
            stage.argument.into_iter().for_each(|argument| self.node(argument));
            match stage.function.map(|function| (function, self.ast.node(function))) {
                Some((closure, Node::Closure { parameter, body })) => {
                    self.fused_closure(closure, parameter, body, stage.builtin == Builtin::FlatMap);
                }
                Some((name, _)) => self.node(name),
                None => {}
            }
        }
        let binding = if pipeline.terminal.is_some() { Binding::Pipeline } else { Binding::OpenPipeline };
        self.bind(node, binding(self.found.pipelines.len() as u32));
        self.found.pipelines.push(pipeline);
    }

    fn fused_closure(&mut self, closure: NodeId, parameter: NodeId, body: NodeId, gives_stream: bool) {
        let (returns, catches) = (self.returns, self.catches);
        self.fused_depth += 1;
        self.current().fused_depth = self.fused_depth.max(self.current().fused_depth);
        self.scoped(&[parameter], |this, scope_start| {
            this.open_block(body, scope_start);
            let items = this.ast.items(body);
            for (index, &item) in items.iter().enumerate() {
                let is_inner_stream = gives_stream
                    && index + 1 == items.len()
                    && !this.ast.nodes()[parameter.0 as usize..item.0 as usize]
                        .iter()
                        .any(|node| matches!(node, Node::Return(_)));
                if !(is_inner_stream && this.fuse_open(item)) {
                    this.node(item);
                }
            }
        });
        self.fused_depth -= 1;
        self.bind(
            closure,
            Binding::Fused { returns: self.returns > returns, catches: self.catches > catches },
        );
        self.returns = returns;
    }
}
