// Package cli reads egsh's command line, and starts the prompt, a script or a service.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/term"

	"egsh/commands"
	"egsh/engine/dataset"
	"egsh/engine/work"
	"egsh/engine/work/cache"
	"egsh/shell"
	_ "egsh/shell/cli/collector" // It acts before anything else is initialised.
)

// Version is this release of egsh.
const Version = "0.2.0"

const usage = `usage: egsh [flags]                          open the prompt, or run piped input
       egsh [flags] FILE.egsh [name=value…]  run a script
       egsh [flags] -c 'COMMANDS'            run some commands
       egsh [flags] kernel install           register egsh with Jupyter

  --json              print one line of JSON for each command
  --no-cache          keep nothing on disk
  --report FILE.html  also write the work as a web page
  --version           print the version

EGSH_DATA is where load looks first, and EGSH_CACHE moves the cache.
EGSH_PICTURES is auto, kitty, iterm2, sixel, blocks or off.
`

const diskCacheLimit = 10 << 30

type options struct {
	text          *string // of -c
	file, report  string
	service       []string // a name in services, and its arguments
	variables     []commands.Option
	json, noCache bool
	version       bool
}

// Main runs egsh on the arguments of the process, and exits.
func Main() { os.Exit(run(os.Args[1:])) }

// run returns the exit status: 1 for a failed command, and 2 for wrong usage.
func run(args []string) int {
	o, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "egsh: %v\n%s", err, usage)
		return 2
	case o.version:
		fmt.Println("egsh", Version)
		return 0
	}
	if allowed := work.Allowance(); allowed < math.MaxInt64 {
		// The collector must act before the kill, and some memory is not its own.
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), allowed/10*9))
	}
	dataset.KeepPreviews(cacheDir(o.noCache))
	console := shell.NewConsole(o.json)
	sh := shell.New(console, cache.NewStore(cacheDir(o.noCache), work.Memory()/4, diskCacheLimit), Version)
	if o.service != nil {
		err = services[o.service[0]](sh, o)
	} else {
		err = sh.Reporting(context.Background(), o.report, func() error { return start(sh, console, o) })
	}
	if sh.Close(); err != nil {
		console.Fail(err)
		return 1
	}
	return 0
}

func start(sh *shell.Shell, console *shell.Console, o options) error {
	if o.text == nil && o.file == "" && term.IsTerminal(int(os.Stdin.Fd())) {
		for _, v := range o.variables {
			sh.Let(v.Key, v.Value)
		}
		return sh.Prompt(console)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	sh.Fix(o.variables)
	switch {
	case o.text != nil:
		return sh.RunText(ctx, *o.text, "-c")
	case o.file != "":
		return sh.RunFile(ctx, o.file, nil)
	}
	return sh.RunPipe(ctx, os.Stdin)
}

// parse lets flags stand before or after the script.
func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("egsh", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("c", "", func(text string) error { o.text = &text; return nil })
	flags.BoolVar(&o.json, "json", false, "")
	flags.BoolVar(&o.noCache, "no-cache", false, "")
	flags.StringVar(&o.report, "report", "", "")
	flags.BoolVar(&o.version, "version", false, "")
	for ; ; args = flags.Args()[1:] {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return o, err
		}
		arg := flags.Arg(0)
		_, missing := os.Stat(arg)
		key, value, isVariable := strings.Cut(arg, "=")
		switch {
		case services[arg] != nil && o.file == "" && o.text == nil:
			if o.service = flags.Args(); len(o.service) != 2 {
				return o, fmt.Errorf("%s takes one argument", arg)
			}
			return o, nil
		case isVariable && (missing != nil || o.file != ""):
			o.variables = append(o.variables, commands.Option{Key: key, Value: value})
		case o.file != "" || o.text != nil:
			return o, fmt.Errorf("unexpected %q: give one script or -c, and then only name=value", arg)
		case missing != nil:
			return o, fmt.Errorf("there is no script %q; to run commands, use -c", arg)
		default:
			o.file = arg
		}
	}
}

func cacheDir(off bool) string {
	if off {
		return ""
	}
	if dir := os.Getenv("EGSH_CACHE"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "egsh")
	}
	return ""
}
