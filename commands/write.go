package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"egsh/commands/export"
	"egsh/commands/result"
	"egsh/engine/format/atomicfile"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// replaceSpec belongs to every command that writes a file.
var replaceSpec = setting.Bool("replace", false, "replace the file even if it is not egsh's own earlier output")

const notOwnOutput = "is there already, and egsh did not write it, or it has been edited since"

// StateDir holds what outlives one shell, such as its history.
func StateDir() string { return filepath.Join(loader.UserDir(), ".state") }

func ledger() export.Ledger { return export.Ledger(filepath.Join(StateDir(), "written")) }

// writeFile writes a file for the user, whole or not at all. It replaces one in silence only if
// nothing is lost by that: if the old one is egsh's own output, unedited, or the same as the new.
func (c *Call) writeFile(ctx context.Context, path string, fill func(io.Writer) error) error {
	if err := checkFolder(path); err != nil {
		return err
	}
	atomicfile.RemoveAbandoned(filepath.Dir(path))
	signature := export.NewSignature(path)
	var refusal error
	err := atomicfile.Write(path, func(w io.Writer) error {
		if err := fill(work.Writer(ctx, io.MultiWriter(w, signature))); err != nil {
			return err
		}
		refusal = c.mayReplace(path, signature)
		return refusal
	})
	if err != nil {
		return cmp.Or(refusal, err)
	}
	if err := ledger().Add(signature); err != nil {
		work.Note(ctx, "egsh cannot record that it wrote %s (%v), so changing it will need replace=true", path, err)
	}
	return nil
}

// mayReplace asks before work is lost, and refuses if nobody is there to answer.
func (c *Call) mayReplace(path string, successor export.Signature) error {
	if !holdsData(path) {
		return nil
	}
	if reader := c.readerOf(path); reader != "" {
		return c.askToReplace(fmt.Sprintf("%s was read from %s", reader, path))
	}
	if old, err := export.SignatureOf(path); err == nil && (old.Sum128() == successor.Sum128() || ledger().Has(old)) {
		return nil
	}
	return c.askToReplace(path + " " + notOwnOutput)
}

func (c *Call) askToReplace(reason string) error {
	if c.Settings.Bool(replaceSpec.Name) || c.Host.Confirm(reason+". Replace it?") {
		return nil
	}
	return errors.New(reason + "; pick another name, or add replace=true")
}

func holdsData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// readerOf names an object that was loaded or imported from a file, if there is one.
func (c *Call) readerOf(path string) string {
	imports := func(f pipeline.Imported) bool { return f.Path != "" && loader.Reads(f.Path, f.Settings, path) }
	for _, o := range c.Session.Objects {
		loads := o.Stage == pipeline.Dataset && len(o.Step.Args) > 0 &&
			loader.Reads(o.Step.Args[0], o.Step.Settings, path)
		if loads || slices.ContainsFunc(o.Step.Imported, imports) {
			return o.Name
		}
	}
	return ""
}

// checkFolder refuses a file that has no folder to go in, before any long work is done for it.
func checkFolder(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

// wrote describes a file that a command has written.
func wrote(path, holds string) (*result.Output, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	t := result.NewTable("file", "holds", "size", "-bytes")
	return result.Of(t.Add(path, holds, humanize.IBytes(uint64(info.Size())), info.Size())), nil
}
