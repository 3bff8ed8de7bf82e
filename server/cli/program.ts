import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { LAYOUT_FORMS } from "../protocol";
import { FIX_LISTINGS, FileError, InputError } from "../workspace";
import { CHECK_FORMATS, type CheckFlags, check } from "./check";
import { explain } from "./explain";
import { type LayoutFlags, layout } from "./layout";
import { type PortFlags, port } from "./port";
import { type RunFlags, run } from "./run";
import { Exit, type ExitCode, type Host, Terminal } from "./terminal";

const EXIT_CODES = `
Exit codes:
  0  no error or warning
  1  an error or a warning; for run, also an uncaught exception;
     for port, only a change of behaviour
  2  wrong usage, or input that cannot be read
  3  run met something that it does not model, or a limit`;

/** Runs one command line. */
export async function main(argv: readonly string[], host: Host): Promise<ExitCode> {
  const terminal = new Terminal(host);
  let exit: ExitCode = Exit.clean;
  const program = new Command("portwright")
    .description("Checks, fixes and simulates Python extensions written in C.")
    .version(version)
    .addHelpText("after", EXIT_CODES)
    .configureOutput({ writeOut: (text) => terminal.out.write(text), writeErr: (text) => terminal.err.write(text) })
    .exitOverride();

  const checkCommand = program
    .command("check")
    .description("find defects and porting problems, and fix them")
    .addHelpText("after", EXIT_CODES)
    .argument("[path...]", "C files, headers, .hpy snippets or folders; - is standard input (default: .)")
    .option(
      "--target <target>",
      "what the code is being ported to: hpy (the default), limited-api, free-threaded or none; may be repeated",
      collect,
    )
    .option("--select <rules>", "report only these rules, separated by commas", collect)
    .option("--ignore <rules>", "do not report these rules", collect)
    .addOption(new Option("--format <format>", "output format").choices(Object.keys(CHECK_FORMATS)).default("text"))
    .option("--baseline <file>", "report only the findings that this file does not hold")
    .option("--update-baseline", "record the present findings in the --baseline file")
    .option("--force-exclude", "leave out excluded and generated files even when they are named")
    .option("--fix", "apply the fixes that keep behaviour")
    .option("--unsafe-fixes", "with --fix or --diff, add those that restructure code or that a person should read")
    .option("--diff", "print the fixes as a patch, and change nothing")
    .addOption(
      new Option(
        "--list-fixes <which>",
        "the fixes to show; in a large extension, auto shows only those of errors and warnings",
      )
        .choices(FIX_LISTINGS)
        .default("auto"),
    )
    .option(
      "-j, --jobs <n>",
      "the number of threads (default: one for each core, if there is enough to check)",
      wholeNumber,
    );
  withBuildOptions(checkCommand).action(async (paths: string[], flags: CheckFlags) => {
    exit = await check(terminal, paths, withSettingNames(flags));
  });

  const runCommand = program
    .command("run")
    .description("simulate a module or a snippet, with no compiler or Python")
    .addHelpText("after", EXIT_CODES)
    .argument(
      "<file...>",
      "a C file of the module (the rest are found), all its C files, or a .hpy snippet; - is standard input",
    )
    .option("--scenario <file.py>", "the script to run (default: one made from the module)")
    .option("--print-scenario", "print the script made from the module, to edit and keep, and run nothing")
    .option("--function <name>", "narrow the script made from the module to one C function")
    .option("--type <name>", "narrow the script made from the module to one type")
    .option("--runtime <runtime>", "the interpreter to model: cpython, moving-gc or free-threaded", "cpython")
    .option("--seed <n>", "picks the order in which threads run", wholeNumber)
    .option("--fail-each", "repeat the run with each allocation and fallible call failing in turn")
    .option("--path <dir>", "a folder of Python sources to import from; may be repeated", collect)
    .addOption(new Option("--format <format>", "output format").choices(["text", "json"]).default("text"));
  withBuildOptions(runCommand).action(async (files: string[], flags: RunFlags) => {
    exit = await run(terminal, files, withSettingNames(flags));
  });

  const layoutCommand = program
    .command("layout")
    .description("show how the instances of each type lie in memory")
    .argument("<file>", "a C file, a header or a .hpy snippet; - is standard input")
    .addOption(
      new Option(
        "--as <form>",
        "show the types as written, or as if each struct had no object header (pure) or had one (legacy)",
      )
        .choices(LAYOUT_FORMS)
        .default("written"),
    )
    .addOption(new Option("--format <format>", "output format").choices(["text", "json"]).default("text"));
  withBuildOptions(layoutCommand).action(async (file: string, flags: LayoutFlags) => {
    exit = await layout(terminal, file, withSettingNames(flags));
  });

  const portCommand = program
    .command("port")
    .description("say how far each module is from HPy, the limited API and free threading, and port it to HPy")
    .addHelpText("after", EXIT_CODES)
    .argument("<path...>", "C files or folders")
    .option("--write", "port as far as possible, editing the C, setup.py and pyproject.toml")
    .option("--diff", "print the port as a patch, and change nothing")
    .option("--scenario <file.py>", "a script to compare before and after; may be repeated", collect)
    .option("--force", "with --write, write even a port that behaves differently")
    .option("--path <dir>", "a folder of Python sources for the scenarios to import from; may be repeated", collect)
    .addOption(new Option("--format <format>", "output format").choices(["text", "json", "markdown"]).default("text"));
  withBuildOptions(portCommand).action(async (paths: string[], flags: PortFlags) => {
    exit = await port(terminal, paths, withSettingNames(flags));
  });

  program
    .command("explain")
    .description("show why a rule exists, with a wrong and a right example")
    .argument("<rule>", "a rule's id, such as dealloc-decref")
    .action((rule: string) => {
      exit = explain(terminal, rule);
    });

  program
    .command("lsp")
    .description("start the language server")
    .requiredOption("--stdio", "speak the protocol on standard input and output")
    // VS Code adds this, and the protocol library reads it to end the server when its client dies.
    .addOption(new Option("--clientProcessId <pid>").hideHelp())
    .action(async () => (await import("../lsp")).serveOnStdio(host.dist));

  program
    .command("dap")
    .description("start the debug adapter")
    .requiredOption("--stdio", "speak the protocol on standard input and output")
    .action(async () => (await import("../debug")).serveDebuggerOnStdio(host.dist, host.cwd));

  try {
    await program.parseAsync(argv, { from: "user" });
    return exit;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.clean : Exit.badInput;
    if (error instanceof FileError)
      terminal.notice({ level: "failure", file: error.file, line: error.line, message: error.message });
    else if (error instanceof InputError) terminal.say("failure", error.message);
    else terminal.say("failure", `internal error: ${error instanceof Error ? error.stack : error}`);
    return Exit.badInput;
  }
}

function withBuildOptions(command: Command): Command {
  return command
    .option("--python <version>", "3.9 to 3.15, or 3.13t to 3.15t (default: from requires-python, else 3.11)")
    .option("--abi <abi>", "HPy's ABI: universal, hybrid or cpython (default: from what the file uses)")
    .option("-I <dir>", "a folder to search for headers; may be repeated", collect)
    .option("-D <name[=value]>", "define a macro; may be repeated", collect);
}

function withSettingNames<Flags extends CheckFlags | RunFlags | LayoutFlags | PortFlags>(flags: Flags): Flags {
  return { ...flags, include: flags.I, define: flags.D };
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value) || !Number.isSafeInteger(Number(value)))
    throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}
