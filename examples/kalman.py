"""A Kalman filter that follows points in space from noisy positions. One compiled step serves one
track and 5,000. It runs on every device, and checks that the filter beats its measurements."""

import sys

import tenon as tn

STEPS, INTERVAL, NOISE = 60, 0.1, 0.5


@tn.compile
def step(
    x: tn.Array, P: tn.Array, z: tn.Array, F: tn.Array, Q: tn.Array, H: tn.Array, R: tn.Array
) -> tuple[tn.Array, tn.Array]:
    """The states x and their covariances P, moved on by F and corrected by the measurements z."""
    x, P = F @ x, F @ P @ F.mT + Q
    HP = H @ P
    # A track that breaks down turns to NaN and spares the others, and a GPU does not wait.
    K = tn.linalg.solve(HP @ H.mT + R, HP, errors="nan").mT
    return x + K @ (z - H @ x), P - K @ HP


def follow(device: tn.Device, *tracks: int) -> float:
    """The root mean square of the last positions' errors."""

    def eye(rows: int, columns: int, k: int = 0) -> tn.Array:
        return tn.eye(rows, columns, k=k, dtype=tn.float32, device=device)

    def normal(rows: int, seed: int) -> tn.Array:
        return tn.random.normal((*tracks, rows, 1), seed=seed, dtype=tn.float32, device=device)

    # A state is a position and a velocity, as a column. Only the position is measured.
    F, Q = eye(6, 6) + INTERVAL * eye(6, 6, k=3), 1e-6 * eye(6, 6)
    H, R = eye(3, 6), NOISE**2 * eye(3, 3)
    truth = normal(6, seed=0)
    x, P = tn.zeros_like(truth), tn.tile(eye(6, 6), (*tracks, 1, 1))
    for i in range(1, STEPS + 1):
        truth = F @ truth
        x, P = step(x, P, H @ truth + NOISE * normal(3, seed=i), F, Q, H, R)
    return float(tn.sqrt(tn.mean(tn.square(H @ (x - truth)))))


for device in map(tn.Device, sys.argv[1:] or tn.devices()):
    one, many = follow(device), follow(device, 5000)
    print(f"{device}: off by {one:.2f} for one track and {many:.2f} for 5,000, from {NOISE}")
    if not (one < NOISE and many < NOISE / 3):
        sys.exit("the filter is no better than its measurements")
