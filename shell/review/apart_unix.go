//go:build unix

package review

import "syscall"

// apart keeps a Ctrl-C at the prompt from reaching the browser.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
