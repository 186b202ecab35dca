package scene

// A colour is red, green and blue from 0 to 255.
type colour [3]float64

var white = hex(0xffffff)

func hex(rgb uint32) colour {
	return colour{float64(rgb >> 16), float64(rgb >> 8 & 255), float64(rgb & 255)}
}

func (a colour) mix(b colour, share float64) colour {
	for i := range a {
		a[i] += (b[i] - a[i]) * share
	}
	return a
}

func (a colour) times(gain float64) colour { return colour{}.mix(a, gain) }

// whole rounds down, with a nudge that keeps round numbers off the boundary.
func (a colour) whole() [3]int {
	return [3]int{int(a[0] + nudge), int(a[1] + nudge), int(a[2] + nudge)}
}

const nudge = 0.4871

// A light is the colours of the sky, and of a white thing under it.
type light struct{ zenith, middle, haze, ambient, cloud colour }

var (
	dayLights = [][5]uint32{
		{0x1f62c4, 0x62a8ea, 0xcfe8f7, 0xffffff, 0xffffff},
		{0x2a8fd0, 0x7ccbe8, 0xe6f5ee, 0xfffdf2, 0xffffff},
		{0x4a7fc0, 0xa3c4e2, 0xfbeed3, 0xfff2da, 0xfff8ec},
		{0x16479c, 0x4283d6, 0xa9d0f0, 0xf4f8ff, 0xf8fbff},
		{0x74879f, 0xaab8c6, 0xe4e6e3, 0xd5dade, 0xe9ecef},
	}
	sunsetLights = [][5]uint32{
		{0x35306e, 0xd4607a, 0xffc168, 0xb07f78, 0xffb08a},
		{0x7a2c48, 0xe8622f, 0xffd460, 0xa86c52, 0xffa45a},
		{0x2c5490, 0xc79aa6, 0xffd59a, 0xc8a090, 0xffcfae},
		{0x44277a, 0xb04f9a, 0xff9d7c, 0x94709a, 0xff9fb0},
	}
	nightLights = [][5]uint32{
		{0x050a24, 0x12234f, 0x33508a, 0x3f4e7e, 0x56668f},
		{0x0d0828, 0x2a1c55, 0x65457f, 0x4d4474, 0x6c5c90},
		{0x03121f, 0x0c3049, 0x2b6a7c, 0x38586e, 0x4c7084},
	}
)

// chooseLight blends two lights of the scene's hour.
func (c *canvas) chooseLight() light {
	lights := dayLights
	if c.has("sunset") {
		lights = sunsetLights
	} else if c.has("night") {
		lights = nightLights
	}
	a, b, share := lights[c.IntN(len(lights))], lights[c.IntN(len(lights))], c.between(0, 0.5)
	blend := func(i int) colour { return hex(a[i]).mix(hex(b[i]), share) }
	return light{blend(0), blend(1), blend(2), blend(3), blend(4)}
}

// lit returns how a colour looks in the scene's light.
func (c *canvas) lit(a colour) colour {
	for i := range a {
		a[i] *= c.ambient[i] / 255
	}
	return a
}

// far fades a lit colour into the distance.
func (c *canvas) far(a colour, distance float64) colour {
	return a.mix(c.middle.mix(c.haze, 0.5), distance)
}

// pick returns a lit colour near one of those given.
func (c *canvas) pick(choices ...uint32) colour {
	a, b := hex(choices[c.IntN(len(choices))]), hex(choices[c.IntN(len(choices))])
	return c.lit(a.mix(b, c.between(0, 0.25)))
}

// window is the colour of a pane: dark by day, and bright when lamps are on.
func (c *canvas) window() colour {
	if c.has("night") || c.has("sunset") {
		return hex(0xffd77a)
	}
	return hex(0x36506b)
}

// develop adds what a camera would: exposure, a colour cast, dark corners and grain.
func (c *canvas) develop() {
	exposure, grain, corners := c.between(242, 266), c.count(2, 12), c.count(8, 40)
	noise, shift := noises(), c.IntN(noiseSide)
	var dimming [longSide]int
	for x := range c.Width {
		dimming[x] = corners * square(2*x-c.Width) / square(c.Width)
	}
	for _, plane := range c.Planes {
		cast := int(exposure * c.between(0.96, 1.04))
		for y := range c.Height {
			gain := cast - corners*square(2*y-c.Height)/square(c.Height)/2
			row, specks := plane[y*c.Width:][:c.Width], &noise.grain[uint8(y+shift)]
			for x, v := range row {
				row[x] = clamp((int(v)*(gain-dimming[x]) + int(specks[uint8(x+shift)])*grain) >> 8)
			}
		}
	}
}

func square(n int) int { return n * n }

func clamp(level int) uint8 { return uint8(min(max(level, 0), 255)) }
