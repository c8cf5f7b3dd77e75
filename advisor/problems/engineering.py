"""Problems that look like users', on which `surrogate` was tuned. The physics is only plausible."""

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt

from advisor.core.points import Array
from advisor.problems.calibrated import (
    DISCRETE,
    MANY,
    RUGGED,
    SIMULATOR,
    SMOOTH,
    TIGHT,
    Design,
    Outputs,
    design,
    jitter,
    pick,
)


def power_laws(seed: int, x: Array, count: int) -> list[Array]:
    """Sums of random power laws: the first grows with x, and the second falls where it grows."""
    rng = np.random.default_rng(seed)
    shape = count, 3, len(x)
    powers = rng.choice([-2, -1, -0.5, 0.5, 1, 2, 3], shape) * (rng.random(shape) < 3.5 / len(x))
    powers[0] = abs(powers[0])
    powers[1] = -powers[0] * rng.uniform(0.5, 2, shape[1:])
    centred = log(x) - log(3)
    return list((rng.lognormal(size=(count, 3, 1)) * exp(powers @ centred)).sum(axis=1))


def response_surfaces(seed: int, x: Array, count: int) -> list[Array]:
    """Sparse quadratics, as fitted to a designed experiment."""
    rng = np.random.default_rng(seed)
    size = len(x)
    slopes = rng.normal(size=(count, size)) * (rng.random((count, size)) < 0.7)
    slopes[1] -= slopes[0]
    bends = rng.normal(size=(count, size, size)) * (rng.random((count, size, size)) < 0.8 / size)
    return list(20 + slopes @ x + 0.6 * np.einsum("kij,in,jn->kn", bends, x, x))


@design(SMOOTH, 0.1, (2, 20), (1, 25), (10, 120), (0.1, 1.2), (0.05, 4))
def solenoid(core: Array, winding: Array, length: Array, wire: Array, current: Array) -> Outputs:
    turns = 0.7 * winding * length / wire**2
    resistance = 2.2e-5 * turns * 2 * pi * (core + winding / 2) / (pi / 4 * wire**2)
    field = 1.26e-3 * turns * current / (3 + length / 40)
    mass = pi * length * (7.8e-6 * core**2 + 6e-6 * ((core + winding) ** 2 - core**2))
    power = resistance * current**2
    heat = power / ((core + winding) * (length + core + winding))
    return [mass, power], [-((field * core) ** 2), heat, resistance * current, length / core]


@design(SMOOTH, 0.3, (0.05, 0.8), (0.1, 0.95), (0.01, 0.4), (100, 3000))
def flywheel(radius: Array, hollow: Array, width: Array, speed: Array) -> Outputs:
    mass = 7800 * pi * radius**2 * (1 - hollow**2) * width
    energy = mass * radius**2 * (1 + hollow**2) * speed**2 / 4
    stress = 7800 * (speed * radius) ** 2 * (0.825 + 0.175 * hollow**2)
    windage = speed**2.8 * radius**4.6 * (1 + 2.3 * width / radius)
    return [mass + 5, -energy], [stress, windage, width / radius]


@design(SMOOTH, 0.3, (0.02, 0.5), (0.001, 0.2), (0.001, 0.02))
def steam_line(bore: Array, lagging: Array, wall: Array) -> Outputs:
    outer = bore + 2 * wall
    loss = 1 / (log(1 + 2 * lagging / outer) / 0.3 + 1 / (30 * (outer + 2 * lagging)))
    cost = 9e4 * wall * (bore + wall) + 2500 * lagging * (outer + lagging) + 20
    return [cost, 200 * loss + 2e-4 / bore**4.8], [bore / wall, loss / (outer + 2 * lagging), 1 / bore**2]


@design(SMOOTH, 0.05, (0.08, 0.5), (0.01, 0.06), (200, 1200), (0.05, 0.3), (0.2, 5), (0.008, 0.04))
def drone(radius: Array, chord: Array, speed: Array, pitch: Array, battery: Array, arm: Array) -> Outputs:
    solidity = 2 * chord / (pi * radius)
    inflow = solidity * 0.36 * (sqrt(1 + 3.7 * pitch / solidity) - 1)
    thrust = 4 * 1.2 * pi * radius**4 * speed**2 * 2 * inflow**2
    power = 1.15 * thrust * inflow * speed * radius + 0.024 * solidity * radius**5 * speed**3
    mass = 0.6 + battery + 3000 * arm**2 * radius + 30 * chord * radius + power / 4000
    limited = [speed * radius, thrust * radius / arm**3, power / battery, mass / thrust]
    return [mass - thrust / 15, -150 * battery / (power + 20)], limited


@design(SMOOTH, 0.03, [(1, 8)] * 4 + [(0.5, 20)] * 4)
def signomial(x: Array) -> Outputs:
    outputs = power_laws(3, x, 7)
    return outputs[:2], [*outputs[2:5], outputs[5] - outputs[6]]


@design(SMOOTH, 0.15, [(-1, 1)] * 9)
def moulding(x: Array) -> Outputs:
    outputs = response_surfaces(1, x, 9)
    return outputs[:2], outputs[2:]


@design(SMOOTH, 0.1, (0.2, 1.5), (0.2, 1.5), (0.1, 1.4), (0.1, 2.4), (0.01, 0.1), (0.01, 0.1))
def crane_arm(inner: Array, outer: Array, lift: Array, elbow: Array, first: Array, second: Array) -> Outputs:
    tip = outer * cos(lift - elbow)
    reach, height = inner * cos(lift) + tip, inner * sin(lift) + outer * sin(lift - elbow)
    sag = inner**2 * (inner * cos(lift) / 3 + tip / 2) ** 2 / first**4 + outer * tip**2 / second**4
    mass = 900 * (inner * first**2 + outer * second**2)
    return [mass, -reach], [sag, -height, (reach**2 + 0.01) ** 0.5 / first**3, second - first]


@design(TIGHT, 5e-5, (1, 100), (0.15, 2), (1, 200), (0.15, 2), (2, 100), (10, 600), (0.3, 8))
def amplifier(
    width: Array, length: Array, driver: Array, channel: Array, tail: Array, bias: Array, capacitor: Array
) -> Outputs:
    first, second = sqrt(tail * width / length), sqrt(2 * bias * driver / channel)
    gain = 20 * np.log10(first * length / tail * second * channel / bias * 400)
    bandwidth = first / capacitor
    margin = 90 - np.degrees(np.arctan(bandwidth * 4 / second) + np.arctan(first / second))
    balance = tail * length / width / (bias * channel / driver)
    area = 4 * width * length + driver * channel + 60 * capacitor
    limited = [-gain, -margin, -tail / capacitor, balance, -balance, 1 / sqrt(width * length)]
    return [tail + bias + area / 4, -bandwidth], limited


@design(TIGHT, 5e-5, [(1, 10)] * 8)
def windows(x: Array) -> Outputs:
    outputs = power_laws(11, x, 6)
    return outputs[:2], [outputs[2], -outputs[2], outputs[3], -outputs[3], outputs[4], outputs[5]]


@design(TIGHT, 0.3, (0.5, 8), (0.3, 4), (0.2, 2), (5e-4, 0.02), (0.012, 0.03), equalities=1)
def canal(bed: Array, depth: Array, bank: Array, slope: Array, roughness: Array) -> Outputs:
    area = depth * (bed + bank * depth)
    wetted = bed + 2 * depth * sqrt(1 + bank**2)
    speed = (area / wetted) ** (2 / 3) * sqrt(slope) / roughness
    return [area + wetted * (0.02 / roughness) ** 2, slope], [speed, depth / bank, speed * area]


@design(DISCRETE, 0.1, range(4, 41), (5, 60), (0.4, 3), (1, 8), 4, range(1, 4))
def heat_sink(
    fins: Array, height: Array, thickness: Array, speed: Array, alloy: Array, fans: Array
) -> Outputs:
    conductivity, density = pick([(200, 2.7), (390, 8.9), (110, 1.8), (150, 6.5)], alloy)
    gap = 130 / fins - thickness * 0.9
    film = 12 * (speed * fans**0.4) ** 0.6 * gap**0.2
    reach = height * sqrt(2e-3 * film / (conductivity * thickness))
    resistance = 1e4 / (2 * film * fins * height * np.tanh(reach) / reach) + 20 / conductivity
    mass = density * (fins * height * thickness + 400) / 10 + 60 * fans
    return [mass, resistance], [speed**1.7 / gap**1.3 / fans, height / thickness, fans * speed**3]


@design(DISCRETE, 0.05, (3.5, 30.5), (0.6, 12.5), (0, 6), (0.2, 5), (1, 12))
def battery_pack(series: Array, parallel: Array, cell: Array, coolant: Array, busbar: Array) -> Outputs:
    series, parallel = np.round(series), np.round(parallel)
    cells = [(2, 25, 42), (2.6, 35, 45), (3, 20, 47), (3.5, 40, 49), (4.2, 15, 67), (5, 24, 70)]
    charge, resistance, weight = pick(cells, cell)
    current = 800 / series
    loss = current**2 * series * (resistance / parallel + 6 / busbar) / 1000
    mass = series * (parallel * weight + 4 * busbar) + 500 * coolant
    return [mass, loss], [-series * parallel * charge, loss / (series * parallel * coolant**0.8), series]


@design(DISCRETE, 0.1, [range(1, 13)] * 4, [5] * 2)
def laminate(plies: Array, fibres: Array) -> Outputs:
    along, across = pick(
        [(130, 1.6, 9), (40, 2.0, 1), (75, 1.4, 6), (220, 1.7, 25), (25, 1.3, 2)], fibres
    ).swapaxes(0, 1)
    straight, angled = plies[0] + plies[3], plies[1] + plies[2]
    mass = along[1] * straight + across[1] * angled
    cost = along[2] * straight + across[2] * angled
    total = straight + angled
    bending = along[0] * (total**3 - (total - plies[0]) ** 3) + 0.3 * across[0] * (total - plies[0]) ** 3
    return [mass + cost / 8, 1e6 / bending], [-across[0] * angled, cost, plies[0] / plies[1]]


@design(MANY, 0.2, (5, 40), (3, 30), (0.1, 0.8), (0.02, 0.4), (0, 1.5), (2.5, 4))
def office(
    length: Array, width: Array, glazing: Array, insulation: Array, shade: Array, storey: Array
) -> Outputs:
    wall, floor = 2 * (length + width) * storey, length * width
    sun = glazing * wall * exp(-shade)
    heating = (
        wall * (1.4 * glazing + (1 - glazing) * 0.04 / insulation) + floor * 0.04 / insulation - 0.4 * sun
    )
    cost = wall * (200 + 500 * glazing + 600 * insulation + 90 * shade) + floor * (500 + 600 * insulation)
    daylight = glazing * storey / width / (1 + shade / 2)
    return [cost / floor, heating / floor, -daylight, sun / floor], [-floor, cost, length / width]


@design(MANY, 0.3, [(-1, 1)] * 6)
def coating(x: Array) -> Outputs:
    outputs = response_surfaces(5, x, 9)
    return [*outputs[:4], exp(outputs[4] - 20)], outputs[5:]


@design(MANY, 0.1, [(1, 6)] * 7)
def posynomial(x: Array) -> Outputs:
    outputs = power_laws(21, x, 6)
    return outputs[:3], outputs[3:]


@design(SIMULATOR, 0.003, [(0, 8)] * 8, [(0, 35)] * 4, [(0.4, 1.2)] * 4, [(0.5, 6)] * 4, clipped=6)
def water_main(pipes: Array, lifts: Array, speeds: Array, tanks: Array) -> Outputs:
    bore = pick([0.1, 0.125, 0.16, 0.2, 0.25, 0.3, 0.4, 0.5], pipes)
    peak = 0.012 * (1 + 1 / (1 + tanks)).repeat(2, axis=0)
    flow = peak[::-1].cumsum(axis=0)[::-1]
    drop = 0.5 * flow**1.85 / bore**4.87
    head = 30 + (lifts * speeds**2).cumsum(axis=0) - drop.cumsum(axis=0)[1::2]
    efficiency = np.maximum(0.85 - 1.2 * (speeds - 0.9) ** 2, 0.6)
    energy = (flow[::2] * (5 + lifts * speeds**2) / efficiency).sum(axis=0) + (flow * drop).sum(axis=0)
    cost = (300 * bore**1.5).sum(axis=0) + (8 * tanks**0.7 + lifts + 10 * (lifts > 20)).sum(axis=0)
    velocity = flow / bore**2
    limited = [velocity[:4].max(axis=0), velocity[4:].max(axis=0), *(tanks / flow[::2]), *-head]
    return [cost, energy], [*limited, head.max(axis=0), -velocity.min(axis=0)]


@design(SIMULATOR, 0.002, [(0, 7)] * 6, [(0.1, 3)] * 6, [(0.12, 0.35)] * 6, clipped=6)
def tower(sections: Array, braces: Array, slabs: Array) -> Outputs:
    area, inertia = pick([(4, 2), (5.5, 5), (8, 7), (9, 14), (13, 19), (15, 36), (22, 50)], sections)
    mass = 100 * slabs + area + 2 * braces
    stiffness = inertia * slabs / (slabs + 0.004 * inertia) + 6 * braces**1.5
    above = mass[::-1].cumsum(axis=0)[::-1]
    shape = (above / stiffness).cumsum(axis=0)
    period = 0.1 * sqrt((mass * shape**2).sum(axis=0) / (mass * shape).sum(axis=0))
    drift = np.minimum(1, 0.7 / period) * above / stiffness
    soft = (stiffness[1:] / stiffness[:-1]).max(axis=0)
    limited = [
        *drift,
        *(above / area)[::2],
        soft,
        (1 / slabs**3).max(axis=0),
        (area[1:] - area[:-1]).max(axis=0),
    ]
    return [(area + 5 * braces + 30 * slabs).sum(axis=0), drift.sum(axis=0)], limited


@design(
    SIMULATOR,
    0.002,
    [(0, 5)] * 4,
    [(1.2, 3.2)] * 4,
    [(0.15, 0.6)] * 4,
    [(2, 40)] * 4,
    [(0.5, 1.5)] * 8,
    clipped=4,
)
def compressor(frames: Array, ratios: Array, wheels: Array, coolers: Array, trims: Array) -> Outputs:
    size, best, price = pick(
        [(2, 0.78, 5), (0.6, 0.8, 4), (1.2, 0.86, 9), (3, 0.83, 11), (0.9, 0.74, 2)], frames
    )
    pressure, temperature, work = np.outer([1.0, 300.0, 0.0], np.ones(frames.shape[1]))
    hot, surge, tips = [], [], []
    for k in range(4):
        loading = temperature / 300 / pressure / (size[k] * trims[k] * 3 * wheels[k])
        efficiency = best[k] / (1 + 0.08 * log(loading) ** 2 + 0.1 * (trims[4 + k] - 1.1) ** 2)
        rise = temperature * (ratios[k] ** 0.286 - 1) / efficiency
        work, pressure = work + rise, pressure * ratios[k] * (1 - 0.002 * coolers[k])
        hot.append(temperature + rise)
        surge.append(ratios[k] / loading**0.5)
        tips.append(rise / (trims[4 + k] * wheels[k] ** 0.5))
        temperature = 300 + (temperature + rise - 300) * exp(-coolers[k] / 12)
    cost = (price * (1 + 8 * wheels**2) + coolers**0.8).sum(axis=0)
    return [cost, work / log(pressure + 0.2)], [*surge, *hot, np.max(tips, axis=0), -pressure, temperature]


@design(RUGGED, 0.5, (0, 1), [(-1, 1)] * 4)
def ripples(position: Array, x: Array) -> Outputs:
    shifted = x - np.array([[0.3], [-0.45], [0.1], [0.6]])
    distance = 1 + (2 * shifted**2 + 0.3 * (1 - cos(5 * pi * shifted))).sum(axis=0)
    return [position * distance, distance * (1 - sqrt(position)) + 0.2 * distance], [x[0] + x[1] - position]


@design(RUGGED, 0.3, [(0.5, 4)] * 6)
def noisy_plant(x: Array) -> Outputs:
    outputs = [y * (1 + 0.03 * jitter(k, *x)) for k, y in enumerate(power_laws(8, x, 4))]
    return outputs[:2], outputs[2:]


@design(RUGGED, 0.4, [(0.1, 1.2)] * 3, [(1.5, 9)] * 2)
def muffler(lengths: Array, ratios: Array) -> Outputs:
    def loss(wave: float) -> Array:
        chambers = (1 + ((ratios - 1 / ratios) * sin(wave * lengths[:2]) / 2) ** 2).prod(axis=0)
        return 10 * np.log10(chambers * (1.5 + sin(wave * lengths[2])))

    volume = (lengths[:2] * ratios).sum(axis=0) + lengths[2]
    return [volume, -(loss(7) + loss(11) + loss(17)) / 3], [lengths.sum(axis=0), -loss(4)]


DESIGNS = {name: value for name, value in list(vars().items()) if isinstance(value, Design)}
