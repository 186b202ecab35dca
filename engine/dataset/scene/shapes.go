package scene

import "math"

func rectangle(left, top, right, bottom float64) outline {
	return outline{left, top, right, top, right, bottom, left, bottom}
}

func line(x0, y0, x1, y1, width float64) outline {
	scale := width / 2 / max(math.Hypot(x1-x0, y1-y0), 0.01)
	dx, dy := (y0-y1)*scale, (x1-x0)*scale
	return outline{x0 + dx, y0 + dy, x1 + dx, y1 + dy, x1 - dx, y1 - dy, x0 - dx, y0 - dy}
}

// blob is an ellipse whose radius wanders by a share, its roughness.
func (c *canvas) blob(x, y, radiusX, radiusY, roughness float64) outline {
	corners := 7 + int(1.5*radiusX)
	o := make(outline, 0, 2*corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		reach := 1 + c.between(-roughness, roughness)
		o = append(o, x+cos*radiusX*reach, y+sin*radiusY*reach)
	}
	return o
}

func (c *canvas) disc(x, y, radius float64) outline { return c.blob(x, y, radius, radius, 0) }

// rolling is the land between a wavy line about level and bottom.
func (c *canvas) rolling(level, swell, bottom float64) outline {
	phase, length := c.between(0, 100), c.between(22, 48)
	o := outline{c.w, bottom, 0, bottom}
	for x := 0.0; x <= c.w; x += 4 {
		wave := 0.7*math.Sin(phase+x/length) + 0.3*math.Sin(3*phase+2.3*x/length)
		o = append(o, x, min(level+swell*wave, bottom))
	}
	return o
}

// A figure places shapes that are given in units of its size, with y upwards.
type figure struct {
	x, y, size float64
	facing     float64 // 1, or -1 to mirror it
}

func (f figure) shape(o ...float64) outline {
	for i := 0; i < len(o); i += 2 {
		o[i], o[i+1] = f.x+o[i]*f.size*f.facing, f.y-o[i+1]*f.size
	}
	return o
}

func (f figure) rectangle(left, bottom, right, top float64) outline {
	return f.shape(rectangle(left, top, right, bottom)...)
}

func (f figure) line(x0, y0, x1, y1, width float64) outline {
	return f.shape(line(x0, y0, x1, y1, width)...)
}

// scatter stands figures on the ground between two depths, from far to near,
// growing towards the given size at the bottom edge.
func (c *canvas) scatter(count int, farthest, nearest, size float64, draw func(figure)) {
	for i := range count {
		depth := farthest + (nearest-farthest)*(float64(i)+c.Float64())/float64(count)
		x := c.w * c.between(0.05, 0.95)
		if c.has("road") { // It runs down the middle.
			x = c.w * (0.5 + c.sign()*c.between(0.14+0.3*depth, 0.48))
		}
		draw(figure{x, c.ground(depth), size * (0.3 + 0.7*depth) * c.between(0.85, 1.15), c.sign()})
	}
}

// shadow sets a figure of some width on the ground.
func (c *canvas) shadow(f figure, width float64) {
	c.fill(veil(hex(0x0a1428), 190), c.blob(f.x, f.y, width*f.size, 0.16*width*f.size, 0.05))
}
