package commands

import (
	"context"
	"errors"
	"strings"

	"egsh/commands/result"
	"egsh/engine/method/setting"
)

func init() {
	Builtins.Add(Command{
		Info: about("run", "run a script"), Group: Shell,
		Usage: "FILE [NAME=VALUE…]", MinArgs: 1, MaxArgs: 1, TakesPaths: true, Compound: true,
		Help: "The values win over the script's own let commands. It stops at the first error, " +
			"and keeps what came before. A FILE.go is run as by go.",
		Examples: []string{"run scripts/egcap.egsh data=demo"},
		More:     noSpecs,
		Run:      runFile,
	})
	Builtins.Add(Command{
		Info: about("let", "give variables their values"), Group: Shell,
		Usage: "NAME=VALUE…",
		Help: "$NAME or ${NAME} then stands for the value, except in single quotes. In a script, " +
			"a NAME=VALUE on the command line wins.",
		Examples: []string{"let n=3; annotate 42 n=$n"},
		More:     noSpecs,
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			if len(c.Rest) == 0 {
				return nil, errors.New("let takes NAME=VALUE, as in let n=5")
			}
			for _, o := range c.Rest {
				c.Host.Let(o.Key, o.Value)
			}
			return nil, nil
		},
	})
	// The language itself handles for and if. They are here for help and completion.
	Builtins.Add(Command{
		Info: about("for", "repeat commands for each of some values"), Group: Shell,
		Usage: "NAME in VALUE… { COMMANDS }", MaxArgs: Any,
		Examples: []string{"for m in 2 4 { set m=$m; eval }"}, Run: notNameable,
	})
	Builtins.Add(Command{
		Info: about("if", "run commands only if a dataset is present, or two values are equal"), Group: Shell,
		Usage: "present NAME|A == B|A != B { COMMANDS }", MaxArgs: Any,
		Examples: []string{"if present iaprtc12 { load iaprtc12; eval }"}, Run: notNameable,
	})
	Builtins.Add(Command{
		Info: about("echo", "print a line of text"), Group: Shell,
		Usage: "TEXT…", MaxArgs: Any,
		Examples: []string{`echo "Table 2"`},
		More:     noSpecs,
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			return &result.Output{Text: strings.Join(c.Words, " ")}, nil
		},
	})
	Builtins.Add(Command{
		Info: about("history", "list the last lines entered", setting.Int("n", 20, 1, 1e9, "how many")), Group: Shell,
		Examples: []string{"history n=5"},
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			t, lines := result.NewTable("line", "command"), c.Host.History()
			for i := max(0, len(lines)-c.Settings.Int("n")); i < len(lines); i++ {
				t.Add(i+1, lines[i])
			}
			return result.Of(t), nil
		},
	})
	Builtins.Add(Command{
		Info: about("quit", "leave the shell"), Group: Shell, Alias: "exit",
		Examples: []string{"quit"},
		Run: func(_ context.Context, c *Call) (*result.Output, error) {
			c.Host.Quit()
			return nil, nil
		},
	})
}

func notNameable(context.Context, *Call) (*result.Output, error) {
	return nil, errors.New("for and if start a statement, and make nothing to name")
}
