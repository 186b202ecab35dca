"""Write one picture in each way that people save photos. Run it in this folder.

The picture is 48×32, in quarters: red and green above blue and white.
It needs Pillow, pillow-heif, pillow-avif-plugin, tifffile and imagecodecs.
"""

import io
import struct
from itertools import product

import numpy as np
import pillow_avif  # noqa: F401
import pillow_heif
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

pillow_heif.register_heif_opener()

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

xmp = b"<x:xmpmeta><tiff:Orientation>6</tiff:Orientation></x:xmpmeta>"
xmp_chunk = PngImagePlugin.PngInfo()
xmp_chunk.add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=True)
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
        turned.save("turned6-xmp.png", pnginfo=xmp_chunk)
        turned.save("turned6-xmp.webp", xmp=xmp, lossless=True)
    if orientation in (5, 6):
        turned.save(f"turned{orientation}.heic", exif=exif.tobytes(), quality=95)
        turned.save(f"turned{orientation}.avif", exif=exif.tobytes(), quality=95)

upside_down = picture.rotate(180)
picture.save("animated.webp", save_all=True, append_images=[upside_down], quality=95)
for kind in ("heic", "avif"):
    picture.save(f"plain.{kind}", quality=95)
    clear.save(f"alpha.{kind}", quality=95)
    picture.convert("L").save(f"grey.{kind}", quality=95)
picture.save("bt709.heic", quality=95, matrix_coefficients=1, full_range_flag=0)
picture.save("refused/pq.heic", color_primaries=9, transfer_characteristics=16)

picture.convert("CMYK").save("cmyk.tif", compression="tiff_lzw")
picture.convert("YCbCr").save("jpeg.tif", compression="jpeg", quality=95)
picture.save("fill-order.tif", compression="tiff_lzw", tiffinfo={266: 2})
clear.convert("LA").save("grey-alpha.tif", compression="tiff_lzw")
picture.convert("F").save("grey-float.tif", compression="tiff_lzw")
tifffile.imwrite("float64.tif", pixels / 255, photometric="rgb", compression="zlib")
signed = (pixels.astype(np.int16) * 100 - 5000).transpose(2, 0, 1)
signed[:, 0, 0] = -5000
tifffile.imwrite("signed.tif", signed, photometric="rgb", compression="zlib")
tifffile.imwrite("refused/float.tif", pixels / 255, compression="zlib", predictor=True)
picture.convert("LAB").save("refused/lab.tif", compression="tiff_lzw")
tifffile.imwrite("refused/zstd.tif", pixels, compression="zstd")
with tifffile.TiffWriter("refused/thumbnail.tif") as raw:
    raw.write(pixels[::8, ::8], subfiletype=1, subifds=1)
    raw.write(pixels, compression="zlib")
for depth, planar in product((8, 16), ("contig", "separate")):
    bands = np.dstack([pixels, pixels[::-1, :, 0]]).astype(f"uint{depth}")
    bands *= (2**depth - 1) // 255
    tifffile.imwrite(
        f"four-bands-{depth}-{planar}.tif",
        bands if planar == "contig" else bands.transpose(2, 0, 1),
        photometric="rgb",
        planarconfig=planar,
        extrasamples=[0],
        tile=(16, 32),
        compression="zlib",
        predictor=True,
        bigtiff=depth == 16,
        byteorder=">" if planar == "contig" else "<",
    )


def fixed(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(n * 65536)) for n in numbers)


def xyz(*numbers: float) -> bytes:
    return b"XYZ \0\0\0\0" + fixed(*numbers)


def profile(kind: bytes, tags: dict[bytes, bytes]) -> bytes:
    """Return an ICC profile, given its class, colour space and connection space."""
    d50 = (0.9642, 1, 0.8249)
    tags = tags | {b"wtpt": xyz(*d50)}
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + kind
    header += struct.pack(">6H4s28x", 2026, 1, 1, 0, 0, 0, b"acsp") + fixed(*d50)
    return header.ljust(128, b"\0") + table + body


def gamma(power: float) -> bytes:
    return struct.pack(">4s4xIH", b"curv", 1, round(256 * power))


srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def converted(to: bytes, mode: str) -> Image.Image:
    target = ImageCms.ImageCmsProfile(io.BytesIO(to))
    result = ImageCms.profileToProfile(picture, srgb, target, outputMode=mode)
    assert result is not None
    return result


adobe_rgb = profile(
    b"mntrRGB XYZ ",
    {
        b"rXYZ": xyz(0.60974, 0.31111, 0.01947),
        b"gXYZ": xyz(0.20528, 0.62567, 0.06087),
        b"bXYZ": xyz(0.14919, 0.06322, 0.74457),
    }
    | {name: gamma(2.2) for name in (b"rTRC", b"gTRC", b"bTRC")},
)
wide = converted(adobe_rgb, "RGB")
wide.save("adobe-rgb.jpg", icc_profile=adobe_rgb, quality=100, subsampling=0)
wide.save("adobe-rgb.png", icc_profile=adobe_rgb)
wide.save("adobe-rgb.webp", icc_profile=adobe_rgb, lossless=True)
wide.save("adobe-rgb.tif", icc_profile=adobe_rgb, compression="tiff_lzw")
wide.save("adobe-rgb.avif", icc_profile=adobe_rgb, quality=100)
wide.save("adobe-rgb.heic", icc_profile=adobe_rgb, quality=100)
picture.save("srgb.jpg", icc_profile=srgb.tobytes(), quality=95)
picture.save("broken-profile.jpg", icc_profile=adobe_rgb[:200], quality=95)

light = ((np.asarray(picture.convert("L")) / 255 + 0.055) / 1.055) ** 2.4
Image.fromarray(np.rint(255 * light ** (1 / 1.8)).astype(np.uint8)).save(
    "grey-gamma.png", icc_profile=profile(b"mntrGRAYXYZ ", {b"kTRC": gamma(1.8)})
)

display_p3 = profile(
    b"mntrRGB XYZ ",
    {
        b"rXYZ": xyz(0.51512, 0.24120, -0.00105),
        b"gXYZ": xyz(0.29198, 0.69225, 0.04189),
        b"bXYZ": xyz(0.15710, 0.06657, 0.78407),
    }
    | {
        name: b"para\0\0\0\0\0\3\0\0"
        + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
        for name in (b"rTRC", b"gTRC", b"bTRC")
    },
)
by_codes = converted(display_p3, "RGB")
by_codes.info.clear()
by_codes.save("p3.heic", quality=100, color_primaries=12, transfer_characteristics=13)

# A press on which each of three inks alone gives a colour of the picture.
lab_of_inks = {
    (0, 0, 0, 0): (100.0, 0.0, 0.0),
    (1, 0, 0, 0): (48.18, 69.17, 52.28),
    (0, 1, 0, 0): (64.39, -56.63, 47.97),
    (0, 0, 1, 0): (16.30, 36.06, -66.48),
}
table = struct.pack(">4s4x3Bx", b"mft2", 4, 3, 2) + fixed(1, 0, 0, 0, 1, 0, 0, 0, 1)
table += struct.pack(">2H", 2, 2) + 4 * b"\0\0\xff\xff"
for c, m, y, k in product((0, 1), repeat=4):
    lightness, a, b = lab_of_inks.get((c, m, y, k), (0, 0, 0))
    lab = (652.8 * lightness, 256 * (a + 128), 256 * (b + 128))
    table += struct.pack(">3H", *map(round, lab))
press = profile(b"prtrCMYKLab ", {b"A2B0": table + 3 * b"\0\0\xff\xff"})
inks = np.zeros((32, 48, 4), np.uint8)
inks[:16, :24, 0] = inks[:16, 24:, 1] = inks[16:, :24, 2] = 255
Image.frombytes("CMYK", (48, 32), inks.tobytes()).save(
    "press.jpg", icc_profile=press, quality=100
)

# Pairs that must decode alike, whose picture has detail and an awkward size.
noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (21, 37, 3), "uint8"))
for chroma in (1, 2):
    noise.save(f"twins/{chroma}-a.jpg", subsampling=chroma, progressive=True)
    noise.save(
        f"twins/{chroma}-b.jpg",
        subsampling=chroma,
        progressive=True,
        restart_marker_blocks=3,
    )
noise.convert("1").save("twins/fax-a.png")
noise.convert("1").save("twins/fax-b.tif", compression="group4", tiffinfo={266: 2})
