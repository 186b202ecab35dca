// Package commands is the shell's vocabulary: arguments in, engine calls, a result out.
//
// A command carries its own summary, settings and examples, from which help,
// completion and the reference are made.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work/cache"
)

// A Group is a heading in help.
type Group string

// The groups, in the order of Groups.
const (
	Data        Group = "Data"
	Models      Group = "Models"
	Questions   Group = "Questions"
	Labelling   Group = "Labelling"
	Experiments Group = "Experiments"
	Shell       Group = "Shell"
	Scripted    Group = "Scripted"
)

// Groups lists the headings in order.
var Groups = []Group{Data, Models, Questions, Labelling, Experiments, Shell, Scripted}

// A Command is one verb.
type Command struct {
	method.Info
	Group    Group
	Alias    string
	Usage    string // what follows the verb
	Help     string // more than the summary says
	Examples []string

	// MinArgs and MaxArgs bound the bare arguments. Any stands for no limit.
	MinArgs, MaxArgs int
	// Takes lists what the bare arguments can be, for completion.
	Takes func(c *Call) []string
	// TakesPaths adds files and folders to that.
	TakesPaths bool
	// More, unless nil, says that the command takes settings beyond its own, and lists them for completion.
	More func(c *Call) setting.Specs
	// Names says that the command gives NAME in "NAME = …" to what it makes. Otherwise its table gets the name.
	Names bool
	// Compound commands run others, so what those finished stays if a later one fails.
	Compound bool

	// Run may return a result beside an error: the part that was done.
	Run func(ctx context.Context, c *Call) (*result.Output, error)
}

// Any is the MaxArgs of a command that takes any number of arguments.
const Any = 1 << 30

// Builtins are the commands that every shell starts with.
var Builtins = method.Registry[Command]{Kind: "command"}

// A Host is the shell, as commands see it.
type Host interface {
	// Commands returns the shell's own registry.
	Commands() *method.Registry[Command]
	// RunFile runs a script, with variables that win over its let commands.
	RunFile(ctx context.Context, path string, variables []Option) error
	// RunGo and RunGoFile return the tables that the Go showed.
	RunGo(ctx context.Context, source session.Snippet) (*result.Output, error)
	RunGoFile(ctx context.Context, path string) (*result.Output, error)
	// Replay runs a session's Code again, to restore its methods. Ask the user first.
	// It registers them in the shell's Session, whose Code it then sets.
	Replay(ctx context.Context, code []session.Snippet) error
	// WriteReport writes the work so far, and some sections after it, as a web page.
	// name is its title if it has no other.
	WriteReport(ctx context.Context, w io.Writer, name, title string, closing []Section) error
	// Let gives a variable a value, unless the script was started with one.
	Let(name, value string)
	// Confirm asks a question. It is false if nobody is there to answer.
	Confirm(question string) bool
	// Restorable lists the ended sessions whose unsaved work is kept, and Restore brings back the nth, from 1.
	Restorable() *result.Table
	Restore(ctx context.Context, n int) error
	// Review serves the page in which photos are tagged, unless it already does, and returns the address of a view.
	Review(ctx context.Context, view url.Values, port int, browse bool) (address string, err error)
	EndReview()
	// History lists the lines entered so far.
	History() []string
	Quit()
	Version() string
	Store() *cache.Store
}

// An Option is one key=value.
type Option struct{ Key, Value string }

// A Call is one use of a command.
type Call struct {
	Session *session.Session
	Host    Host
	Name    string          // from "NAME = …"
	Words   []string        // all that follows the verb, in order
	Args    []string        // the bare ones
	Options []Option        // the others
	Code    session.Snippet // of go

	// Run sorts the options into the command's own settings, checked and with their defaults, and the rest.
	Settings setting.Values
	Rest     []Option

	// Effect, if Run sets it, is a command that changes the session as this call did, but reads no file or model.
	Effect string
}

// Given reports whether the user typed a setting.
func (c *Call) Given(key string) bool {
	return slices.ContainsFunc(c.Options, func(o Option) bool { return o.Key == key })
}

// rest returns the other options as unchecked settings.
func (c *Call) rest() setting.Values {
	values := setting.Values{}
	for _, o := range c.Rest {
		values[o.Key] = o.Value
	}
	return values
}

// Find returns the command with a name or alias.
func Find(registry *method.Registry[Command], verb string) (Command, error) {
	for _, command := range registry.All() {
		if command.Alias == verb && verb != "" {
			return command, nil
		}
	}
	command, err := registry.Find(verb)
	if unknown, ok := errors.AsType[setting.UnknownError](err); ok && unknown.Suggestion == "" {
		err = fmt.Errorf("no command named %q; help lists them", verb)
	}
	return command, err
}

// Execute runs a command. If that fails, panics or is interrupted, the session
// is as it was, but for the table of any part that the command finished.
func (command Command) Execute(ctx context.Context, c *Call) (r *result.Output, err error) {
	if err := command.check(c); err != nil {
		return nil, err
	}
	before := c.Session.Clone()
	defer func() {
		if cause := recover(); cause != nil {
			r, err = nil, fmt.Errorf("%s stopped on a bug in egsh, and changed nothing: %v", command.Name, cause)
		}
		if ctx.Err() != nil {
			if err == nil {
				r = nil // It may have been computed from unfinished work.
			}
			err = ctx.Err()
		}
		if err != nil && !command.Compound {
			*c.Session = *before
		}
		if r != nil && len(r.Tables) > 0 {
			name := c.Name
			if command.Names {
				name = ""
			}
			if len(r.Galleries) > 0 {
				r.Tables[0].Gallery = &r.Galleries[0]
			}
			c.Session.Keep(name, command.Name, r.Tables[0])
		}
	}()
	if r, err = command.Run(ctx, c); err == nil && c.Name != "" && !command.Names && (r == nil || len(r.Tables) == 0) {
		err = fmt.Errorf("%s makes nothing to give the name %s to", command.Name, c.Name)
	}
	return r, err
}

func (command Command) check(c *Call) (err error) {
	if len(c.Args) < command.MinArgs || len(c.Args) > command.MaxArgs {
		problem := "needs more arguments"
		if len(c.Args) > command.MaxArgs {
			problem = fmt.Sprintf("does not expect %q", c.Args[command.MaxArgs])
		}
		return fmt.Errorf("%s %s; usage: %s", command.Name, problem, strings.TrimSpace(command.Name+" "+command.Usage))
	}
	if c.Name != "" {
		if err := session.CheckName(c.Name); err != nil {
			return err
		}
	}
	own := map[string]string{}
	for i, o := range c.Options {
		if slices.ContainsFunc(c.Options[:i], func(earlier Option) bool { return earlier.Key == o.Key }) {
			return fmt.Errorf("%s is given twice", o.Key)
		}
		_, declared := command.Settings.Find(o.Key)
		switch {
		case declared:
			own[o.Key] = o.Value
		case command.More != nil:
			c.Rest = append(c.Rest, o)
		case command.Group != Data && slices.Contains(modelSettings(c), o.Key):
			return fmt.Errorf("%s belongs to the pipeline, not to %s; say set %[1]s=%[3]s first", o.Key, command.Name,
				o.Value)
		default:
			own[o.Key] = o.Value // for Parse to refuse
		}
	}
	c.Settings, err = command.Settings.Parse(own)
	return err
}

// modelSettings names the current settings after the dataset's.
func modelSettings(c *Call) (names []string) {
	places, _ := c.Session.Clone().TunableSettings(context.Background())
	for _, place := range places {
		if place.Object.Stage != pipeline.Dataset {
			names = append(names, place.Spec.Name, place.Key(), place.Object.Stage.String()+"."+place.Spec.Name)
		}
	}
	return names
}

func about(name, summary string, settings ...setting.Spec) method.Info {
	return method.Info{Name: name, Summary: summary, Settings: settings}
}

func noSpecs(*Call) setting.Specs { return nil }
