package scene

import "math"

var masonry = texture{billow: 25, grain: 10, across: 5, down: 9}

func (c *canvas) city() {
	centre, tallest := c.across(), min(c.horizon, 90)*c.between(0.5, 0.8)
	pane := c.window().whole()
	for _, distance := range []float64{0.5, 0.1} {
		for left := -c.IntN(6); left < c.Width; {
			width := 3*c.count(2, 5) + 1
			height := tallest * c.between(0.3, 1) * max(0.3, 1-math.Abs(float64(left)-centre)/c.w*1.4)
			wall, top := c.far(c.pick(0x8894a4, 0xc4b8a4, 0x54708c, 0x9c7c6c), distance), int(c.horizon-height)
			c.fill(shaded(wall, texture{}), rectangle(float64(left), float64(top), float64(left+width), c.horizon+3))
			for y := top + 2; y < int(c.horizon); y += 3 {
				for x := left + 2; x < left+width-1; x += 3 {
					if x >= 0 && x < c.Width && distance < 0.3 && c.chance(0.7) {
						c.blend(y*c.Width+x, pane[0], pane[1], pane[2], c.count(110, 250))
					}
				}
			}
			left += width + c.IntN(3)
		}
	}
}

func (c *canvas) bridge() {
	steel := flat(c.pick(0xc8402c, 0xe0e0d8, 0x3c4450))
	foot, span := c.ground(c.between(0.2, 0.4)), c.w*c.between(0.42, 0.6)
	deck, rise := foot-c.between(11, 16), c.between(22, 36)
	first := (c.w-span)/2 + c.between(-15, 15)
	const hangers = 12
	cable := func(i int) (x, y float64) {
		along := float64((i+2*hangers)%hangers) / hangers
		return first + span*float64(i)/hangers, deck - 2 - rise*(2*along-1)*(2*along-1)
	}
	for i := -hangers; i < 2*hangers; i++ {
		x, y := cable(i)
		nextX, nextY := cable(i + 1)
		c.fill(steel, line(x, y, nextX, nextY, 1.1))
		c.fill(steel, line(x, y, x, deck, 0.45))
		if i%hangers == 0 {
			c.fill(steel, line(x, y-3, x, foot, 3.6))
			c.fill(veil(steel.top, 185), line(x, foot, x, foot+rise*0.7, 3.6))
		}
	}
	c.fill(shaded(steel.top, texture{}), rectangle(0, deck, c.w, deck+3.5))
}

func (c *canvas) lighthouse() {
	f := figure{c.across(), c.ground(c.between(0.2, 0.45)), min(c.horizon, 80) * c.between(0.7, 0.95), 1}
	bands := [2]colour{c.lit(hex(0xfaf8f0)), c.pick(0xd02c28, 0xd02c28, 0x282c34)}
	for i := range 5 {
		low, high := 0.15*float64(i), 0.15*float64(i+1)+0.01
		c.fill(flat(bands[i%2]),
			f.shape(-0.12+0.07*low, low, 0.12-0.07*low, low, 0.12-0.07*high, high, -0.12+0.07*high, high))
	}
	c.fill(veil(hex(0x101830), 200), f.shape(0.04, 0, 0.12, 0, 0.067, 0.76, 0.02, 0.76))
	c.fill(flat(c.window()), f.rectangle(-0.05, 0.78, 0.05, 0.89))
	c.fill(flat(bands[1].times(0.6)), f.rectangle(-0.1, 0.755, 0.1, 0.785))
	c.fill(flat(bands[1]), f.shape(-0.085, 0.88, 0.085, 0.88, 0, 0.98))
	if c.has("night") {
		f.facing = c.sign()
		c.fill(veil(c.window(), 195), f.shape(0, 0.835, 3, 1.1, 3, 0.65))
		c.glow(c.window(), f.x, f.y-0.835*f.size, 12, 230)
	}
	for range 5 {
		rock := c.blob(f.x+f.size*c.between(-0.3, 0.3), f.y+c.between(0, 4), f.size*c.between(0.16, 0.3),
			f.size*0.08, 0.15)
		c.fill(shaded(c.pick(0x5c5248, 0x747068), leaves), rock)
	}
}

func (c *canvas) house() {
	c.scatter(c.count(1, 2), 0.2, 0.55, c.between(32, 46), func(f figure) {
		wall, roof := c.pick(0xf4ecd8, 0xb83c2c, 0xe8c878, 0x8c6440), c.pick(0xa8442c, 0x484c58)
		if c.has("snow") {
			roof = c.lit(white)
		}
		c.shadow(f, 0.85)
		c.fill(flat(wall.times(0.6)), f.rectangle(0.3, 0.7, 0.4, 0.98))
		c.fill(paint{top: wall.times(0.7), bottom: wall.times(0.8), texture: masonry}, f.rectangle(-0.15, 0, 0.7, 0.48))
		c.fill(paint{top: wall, bottom: wall, texture: masonry},
			f.shape(-0.7, 0, -0.7, 0.47, -0.4, 0.84, -0.1, 0.47, -0.1, 0))
		c.fill(shaded(roof, masonry), f.shape(-0.78, 0.42, -0.42, 0.88, 0.5, 0.88, 0.78, 0.43, -0.1, 0.43, -0.41, 0.8))
		c.fill(flat(c.lit(hex(0x40281c))), f.rectangle(-0.49, 0, -0.32, 0.32))
		c.fill(flat(c.window()), f.rectangle(0.04, 0.16, 0.21, 0.34))
		c.fill(flat(c.window()), f.rectangle(0.38, 0.16, 0.55, 0.34))
	})
}

func (c *canvas) windmill() {
	c.scatter(1, 0.2, 0.5, c.between(58, 80), func(f figure) {
		timber := flat(c.lit(hex(0x48301e)))
		c.shadow(f, 0.3)
		c.fill(shaded(c.pick(0xf0e8d8, 0x9c5c40), masonry), f.shape(-0.2, 0, -0.11, 0.72, 0.11, 0.72, 0.2, 0))
		c.fill(timber, f.shape(-0.14, 0.7, -0.08, 0.83, 0, 0.87, 0.08, 0.83, 0.14, 0.7))
		c.fill(timber, f.rectangle(-0.04, 0, 0.04, 0.16))
		turn := c.between(0, math.Pi)
		for i := range 4 {
			y, x := math.Sincos(turn + float64(i)*math.Pi/2)
			c.fill(veil(c.lit(hex(0xfff4dc)), 30),
				f.line(0.14*x-0.06*y, 0.74+0.14*y+0.06*x, 0.58*x-0.06*y, 0.74+0.58*y+0.06*x, 0.12))
			c.fill(timber, f.line(0, 0.74, 0.6*x, 0.74+0.6*y, 0.028))
		}
	})
}

func (c *canvas) pyramids() {
	stone, courses := c.pick(0xe8bc74, 0xd8a460), texture{billow: 60, grain: 10, across: 1, down: 27}
	c.scatter(c.count(2, 3), 0.03, 0.25, c.between(70, 100), func(f figure) {
		c.fill(paint{top: stone, bottom: stone, texture: courses}, f.shape(-1.15, 0, 0, 1, 1.15, 0, 0.35, -0.07))
		c.fill(veil(c.lit(hex(0x402018)), 140), f.shape(0, 1, 1.15, 0, 0.35, -0.07))
	})
}
