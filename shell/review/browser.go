package review

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
)

// IsRemote reports whether the user has come by SSH, and has nothing that forwards a browser.
func IsRemote() bool { return os.Getenv("SSH_CONNECTION") != "" && os.Getenv("BROWSER") == "" }

// Browse opens an address in $BROWSER, or else in the desktop's browser, and does not wait for it.
func Browse(address string) error {
	var words []string
	switch {
	case os.Getenv("BROWSER") != "":
		words = []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		words = []string{"open"}
	case runtime.GOOS == "windows":
		words = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		return errors.New("there is no display") // xdg-open would start a text browser in this terminal.
	default:
		words = []string{"xdg-open"}
	}
	opener := exec.Command(words[0], append(words[1:], address)...)
	opener.SysProcAttr = apart()
	if err := opener.Start(); err != nil {
		return err
	}
	go opener.Wait() //nolint:errcheck // The address is printed in any case.
	return nil
}
