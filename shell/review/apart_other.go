//go:build !unix

package review

import "syscall"

func apart() *syscall.SysProcAttr { return nil }
