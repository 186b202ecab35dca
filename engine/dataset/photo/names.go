package photo

import (
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{
	".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif",
	".heic", ".heif", ".hif", ".avif",
}

var strays = []string{"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"}

// HasExtension reports whether a file is named like a photo.
func HasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// Stray reports whether the last element of a path is a hidden file or folder,
// or one that an operating system leaves among photos.
func Stray(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	hidden := strings.HasPrefix(name, ".") && name != "." && name != ".."
	return hidden || slices.Contains(strays, name)
}
