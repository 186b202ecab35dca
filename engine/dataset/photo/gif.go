package photo

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"
)

func readGIF(data []byte, f *file) error {
	config, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return err
	}
	f.Width, f.Height, f.Revision = config.Width, config.Height, 1
	f.memory = 6 * f.pixels()
	f.decode = func() (image.Image, error) {
		frame, err := gif.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		// What the frame leaves bare has the file's background colour, unless the frame is partly transparent itself.
		var background color.Color = color.Transparent
		isClear := func(c color.Color) bool { return c == color.RGBA{} }
		palette, _ := config.ColorModel.(color.Palette)
		isOpaque := !slices.ContainsFunc(frame.(*image.Paletted).Palette, isClear)
		if index := int(data[11]); index < len(palette) && isOpaque {
			background = palette[index]
		}
		return onCanvas(frame, frame.Bounds().Min, image.Rect(0, 0, config.Width, config.Height), background), nil
	}
	return nil
}
