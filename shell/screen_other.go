//go:build !unix

package shell

import "egsh/shell/render"

// Without Unix's terminal calls, the environment alone decides.

func measure(*render.Screen) {}

func ask(*render.Screen) (typed []byte, asked bool) { return nil, false }
