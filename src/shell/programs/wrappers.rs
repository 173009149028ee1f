//! Programs that run another program.

use super::Call;
use super::formatters::writes_with;
use crate::model::path::extension;
use crate::model::plan::Reach;
use crate::shell::flow::{Flow, OR};
use crate::shell::options::Options;
use crate::shell::state::Shell;
use crate::shell::syntax::is_name;

const UV_VALUED: &str = "p python with with-requirements from project directory package extra group env-file";

impl Shell<'_> {
    pub(super) fn wrapper(&mut self, call: &mut Call) -> Option<Flow> {
        let subcommand = call.args.first().map_or("", String::as_str);
        // The arguments to pass over, the options with a value, and whether it may install things.
        let (skip, valued, installs) = match (call.name, subcommand) {
            ("xargs" | "gxargs", _) => return Some(self.xargs(call)),
            ("command", "-v" | "-V") => return Some(Flow::unknown()),
            ("exec", "") => return Some(Flow::default()),
            ("command" | "builtin" | "exec" | "nohup" | "setsid" | "noglob" | "caffeinate" | "busybox", _) => {
                (0, "", false)
            }
            ("sudo" | "doas", _) => (0, "u g p D user group chdir", false),
            ("env", _) => (0, "u C unset chdir", false),
            ("timeout" | "gtimeout" | "flock", _) => (0, "s k w signal kill-after", false),
            ("nice" | "ionice" | "stdbuf" | "time", _) => (0, "n c i o e f", false),
            ("npx" | "bunx" | "pnpx", _) => (0, "p package", true),
            ("uvx", _) => (0, UV_VALUED, true),
            ("rtk", "proxy") => (1, "", false),
            ("rtk", _) => (0, "", true),
            ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pipx" | "rye" | "pixi", "run") => (1, UV_VALUED, true),
            ("conda" | "mamba" | "micromamba", "run") => (1, "n p name prefix", true),
            ("npm" | "pnpm" | "yarn" | "bundle" | "mise", "exec" | "dlx") | ("bun", "x") => (1, "p package", true),
            ("yarn" | "pnpm", tool) if writes_with(tool).is_some() => (0, "", true),
            _ => return None,
        };
        if installs {
            self.ledger.widen(Reach::Unknown);
        }
        let (options, mut command) = Options::leading(&call.args[skip..], valued);
        if matches!(call.name, "timeout" | "gtimeout" | "flock") {
            command = command.get(1..).unwrap_or_default();
        }
        let (name, place, stdin) = (call.name, call.place, &mut *call.stdin);
        let mut run = |shell: &mut Self| {
            if let Some(folder) = options.value(if name == "env" { "C chdir" } else { "D chdir directory" }) {
                shell.scope.cwd = shell.path(folder);
            }
            while let Some((name, value)) =
                command.first().and_then(|arg| arg.split_once('=')).filter(|set| is_name(set.0))
            {
                shell.set(name, vec![value.into()]);
                command = &command[1..];
            }
            if name == "uv" && command.first().is_some_and(|script| script == "-" || extension(script) == "py") {
                return shell.program(Call { name: "python", args: command, stdin, place });
            }
            shell.run(command, stdin, place)
        };
        Some(match name {
            "nohup" | "setsid" => self.in_background(run),
            "command" | "builtin" => run(self),
            _ => self.subshell(run),
        })
    }

    fn xargs(&mut self, call: &mut Call) -> Flow {
        let (options, command) =
            Options::leading(call.args, "a d E I J L n P s i? arg-file delimiter max-args max-procs");
        let input = self.input(call, options.value("a arg-file").as_slice());
        let slot = options.value("I J i replace").map(|slot| if slot.is_empty() { "{}" } else { slot });
        let whole_lines = slot.is_some() || options.has("0 d null delimiter");
        let items = input.text().split(|c| matches!(c, '\n' | OR) || !whole_lines && matches!(c, ' ' | '\t'));
        let items: Vec<_> = items.filter(|item| !item.is_empty()).map(String::from).collect();
        self.spend(64 * items.len());
        if command.is_empty() {
            return Flow::listing(items);
        }
        let each = options.value("n L max-args").and_then(|count| count.parse().ok());
        self.run_over(command, slot, each, &items, call)
    }

    /// Runs a command over names: once for each in place of `slot`, or else with `each` of them at its end.
    pub(super) fn run_over(
        &mut self,
        command: &[String],
        slot: Option<&str>,
        each: Option<usize>,
        names: &[String],
        call: &Call,
    ) -> Flow {
        let mut output = Flow::computed("");
        for batch in names.chunks(if slot.is_some() { 1 } else { each.unwrap_or(usize::MAX).max(1) }) {
            let size: usize = command.iter().map(|arg| arg.len() + 64).sum();
            let slots = slot.map_or(0, |slot| command.iter().map(|arg| arg.matches(slot).count()).sum());
            if !self.spend(size + slots * batch[0].len()) {
                break;
            }
            let command: Vec<_> = match slot {
                Some(slot) => command.iter().map(|arg| arg.replace(slot, &batch[0])).collect(),
                None => [command, batch].concat(),
            };
            output.append(self.subshell(|shell| shell.run(&command, &mut Flow::default(), call.place)));
        }
        output.succeeded = None;
        output
    }
}
