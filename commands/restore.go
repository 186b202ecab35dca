package commands

import (
	"context"
	"fmt"
	"strconv"

	"egsh/commands/result"
)

func init() {
	Builtins.Add(Command{
		Info: about("restore", "bring back the unsaved work of a session that has ended"), Group: Shell,
		Usage: "[list|NUMBER]", MaxArgs: 1, Compound: true,
		Help: "Work that was unsaved at quit, or not restored after a crash, is kept for 30 days. " +
			"With no number, this is the latest from this folder, or else the latest. " +
			"It replaces the present session, whose unsaved work is kept in turn.",
		Examples: []string{"restore list"},
		Takes:    func(*Call) []string { return []string{"list"} },
		Run:      restore,
	})
}

func restore(ctx context.Context, c *Call) (*result.Output, error) {
	which := append(c.Args, "1")[0]
	if which == "list" {
		t := c.Host.Restorable()
		if len(t.Rows) == 0 {
			t.Caption = "No unsaved work is kept."
		}
		return result.Of(t), nil
	}
	n, err := strconv.Atoi(which)
	if err != nil || n < 1 {
		return nil, fmt.Errorf("restore takes list, or a number from that list, not %q; open reads a saved file", which)
	}
	return nil, c.Host.Restore(ctx, n)
}
