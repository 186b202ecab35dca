package shell

import (
	"cmp"
	"os"

	"egsh/shell/render"
)

// lookAtScreen finds out how to show pictures. The terminal is asked at most once,
// and only if the environment leaves a doubt.
func (c *Console) lookAtScreen() render.Screen {
	if c.screen == nil {
		screen, err := render.ScreenFrom(os.Getenv)
		if err != nil {
			c.Note(err.Error())
		}
		c.screen = &screen
	}
	measure(c.screen)
	if !c.asked && (c.screen.Protocol == "" || c.screen.Protocol == render.Sixel && c.screen.Cell.X == 0) {
		var typed []byte
		typed, c.asked = ask(c.screen)
		c.keys.unread(typed)
	}
	screen := *c.screen
	screen.Protocol = cmp.Or(screen.Protocol, render.Blocks)
	return screen
}
