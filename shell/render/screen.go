package render

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Protocol is a way of putting pixels on a terminal.
type Protocol string

// The protocols, as EGSH_PICTURES names them.
const (
	Kitty  Protocol = "kitty"
	ITerm2 Protocol = "iterm2"
	Sixel  Protocol = "sixel"
	Blocks Protocol = "blocks"
	Off    Protocol = "off"
)

// A Screen is what a terminal can show.
type Screen struct {
	Protocol   Protocol
	Cell       image.Point // a character's size in pixels, or zero if it is unknown
	Rows       int         // or 0 if unknown
	TrueColour bool        // else half-blocks keep to 256 colours
}

// ScreenFrom reads the environment. It leaves the protocol empty if only the terminal can say.
func ScreenFrom(getenv func(string) string) (Screen, error) {
	// tmux and xterm take any colour without saying so, and show the nearest that they have.
	s := Screen{
		TrueColour: getenv("COLORTERM") == "truecolor" || getenv("COLORTERM") == "24bit" ||
			getenv("TMUX")+getenv("XTERM_VERSION") != "",
	}
	chosen, name := Protocol(strings.ToLower(getenv("EGSH_PICTURES"))), getenv("TERM")
	switch {
	case slices.Contains([]Protocol{Kitty, ITerm2, Sixel, Blocks, Off}, chosen):
		s.Protocol = chosen
	case getenv("TMUX")+getenv("STY")+getenv("ZELLIJ") != "" || strings.HasPrefix(name, "tmux") ||
		strings.HasPrefix(name, "screen"):
		// A multiplexer inherits one terminal's variables, and claims sixel whatever it is attached to.
		s.Protocol = Blocks
	case name == "xterm-kitty" || name == "xterm-ghostty":
		s.Protocol = Kitty
	case slices.Contains([]string{"iTerm.app", "WezTerm", "mintty"}, getenv("TERM_PROGRAM")),
		getenv("TERM_PROGRAM") == "" && getenv("LC_TERMINAL") == "iTerm2":
		s.Protocol = ITerm2
	}
	if chosen != "" && chosen != "auto" && chosen != s.Protocol {
		return s, fmt.Errorf("EGSH_PICTURES must be auto, kitty, iterm2, sixel, blocks or off, not %q", chosen)
	}
	return s, nil
}

// Question asks a terminal for the size of a cell, which some ignore, and then for its attributes, which all give.
const Question = "\x1b[16t\x1b[c"

// Hear takes in what a terminal has sent since Question. It returns the rest,
// which the user typed, and whether the answer is complete.
func (s *Screen) Hear(input []byte) (typed []byte, complete bool) {
	answers := regexp.MustCompile(`\x1b\[6;(\d{1,3});(\d{1,3})t|\x1b\[\?([\d;]*)c`)
	for _, answer := range answers.FindAllStringSubmatch(string(input), -1) {
		if answer[1] != "" {
			s.Cell.Y, _ = strconv.Atoi(answer[1])
			s.Cell.X, _ = strconv.Atoi(answer[2])
			continue
		}
		// The first attribute is the model. Sixels cannot be laid out without the size of a cell.
		if complete = true; s.Protocol == "" && s.Cell.X*s.Cell.Y > 0 &&
			slices.Contains(strings.Split(answer[3], ";")[1:], "4") {
			s.Protocol = Sixel
		}
	}
	return answers.ReplaceAll(input, nil), complete
}

// cell returns the pixels that a picture has in each character.
func (s Screen) cell() image.Point {
	switch {
	case s.Protocol == Blocks:
		return image.Pt(1, 2)
	case s.Cell.X*s.Cell.Y == 0:
		return image.Pt(8, 16)
	}
	return s.Cell
}
