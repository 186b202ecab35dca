package jupyter

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"egsh/engine/format/atomicfile"
)

// Install registers this program with the user's Jupyter, and returns the folder that it wrote.
// flags go to the kernel each time that it starts.
func Install(flags ...string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	data, err := dataDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(data, "kernels", "egsh")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, atomicfile.Write(filepath.Join(dir, "kernel.json"), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(object{
			"argv":         append(append([]string{program}, flags...), "kernel", "{connection_file}"),
			"display_name": "egsh", "language": "egsh", "interrupt_mode": "message",
		})
	})
}

// dataDir is what jupyter --data-dir prints.
func dataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) { // The XDG specification ignores a relative one.
		return filepath.Join(dir, "jupyter"), nil
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}
