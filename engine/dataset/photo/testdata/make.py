"""Write one picture in each way that people save photos. Run it in this folder.

The picture is 48×32, in quarters: red and green above blue and white.
"""

import numpy as np
from PIL import Image

pixels = np.full((32, 48, 3), 255, np.uint8)
pixels[:16, :24] = (220, 30, 30)
pixels[:16, 24:] = (30, 180, 60)
pixels[16:, :24] = (10, 20, 140)
picture = Image.fromarray(pixels)

picture.save("baseline.jpg", quality=95)
picture.save("422.jpg", quality=95, subsampling=1)
picture.save("444.jpg", quality=95, subsampling=0)
picture.save("restarts.jpg", quality=95, restart_marker_blocks=1)
picture.save("progressive.jpg", quality=95, progressive=True)
picture.convert("CMYK").save("cmyk.jpg", quality=95)
picture.convert("L").save("grey.jpg", quality=95)
Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 257).save("grey16.png")
picture.quantize(4).save("palette.png")
picture.save("lossy.webp", quality=95)
picture.save("lzw.tif", compression="tiff_lzw")
picture.quantize(4).save("palette.bmp")
picture.save("animated.gif", save_all=True, append_images=[picture.rotate(180)])

clear = picture.convert("RGBA")
clear.paste((0, 0, 0, 0), (24, 16, 48, 32))
clear.save("alpha.png")
clear.save("alpha-lossless.webp", lossless=True)
clear.save("alpha-lossy.webp", quality=95)

turns = Image.Transpose
stored = {
    2: turns.FLIP_LEFT_RIGHT,
    3: turns.ROTATE_180,
    4: turns.FLIP_TOP_BOTTOM,
    5: turns.TRANSPOSE,
    6: turns.ROTATE_90,
    7: turns.TRANSVERSE,
    8: turns.ROTATE_270,
}
for orientation, turn in stored.items():
    exif = Image.Exif()
    exif[0x112] = orientation
    turned = picture.transpose(turn)
    turned.save(f"turned{orientation}.png", exif=exif)
    if orientation == 6:
        turned.save("turned6.jpg", exif=exif, quality=95)
        turned.save("turned6.webp", exif=exif, lossless=True)
        turned.save("turned6.tif", exif=exif, compression="tiff_lzw")
