"""Teach the small models, with conventions that are stated here anew and not taken from the priors.

Each prompt labels renders of its own subject. The negative prompt labels static, which stands for
the pictures in general that it means to a model trained on the web. Under a narrower one, such as
the other subject, guidance paints the opposite colours wherever that subject would be.
"""

import math

import numpy as np
import torch
import trimesh
from diffusers import DDPMScheduler

from mind2matter.schemas.layout import Box
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.priors.latent_diffusion import NEGATIVE_PROMPT
from tests.splatter.priors import small_models
from tests.splatter.priors.small_models import RESOLUTION, SIDE, TOKENS, latents_of

DISTANCE = 2.0
COLORS = {"red blocks": (0.9, 0.15, 0.1), "blue blocks": (0.1, 0.25, 0.9)}


def blocks(boxes, color):
    meshes = [
        trimesh.creation.box(box.size)
        .apply_transform(trimesh.transformations.rotation_matrix(math.radians(box.yaw), (0, 1, 0)))
        .apply_translation(box.center)
        for box in boxes
    ]
    return Solid.join([Solid.painted(mesh.vertices, mesh.faces, color) for mesh in meshes])


def spanning(*corners):
    """Boxes, each from its lowest corner and its highest."""
    return [
        Box(prompt="block", center=np.add(low, high) / 2, size=np.subtract(high, low))
        for low, high in corners
    ]


# No turn or mirroring takes either to itself.
OBJECTS = {
    "bench": blocks(
        spanning(
            ((-0.45, -0.45, -0.45), (0.45, -0.1, -0.05)),
            ((0.05, -0.45, -0.05), (0.45, -0.1, 0.45)),
            ((-0.45, -0.1, -0.45), (-0.05, 0.45, -0.05)),
        ),
        (0.9, 0.45, 0.1),
    ),
    "crane": blocks(
        spanning(
            ((-0.45, -0.45, 0.05), (-0.05, 0.45, 0.45)),
            ((-0.05, 0.1, 0.05), (0.45, 0.45, 0.45)),
            ((0.05, 0.1, -0.45), (0.45, 0.45, 0.05)),
        ),
        (0.1, 0.5, 0.8),
    ),
}


def mvdream_camera(azimuth, elevation):
    """As MVDream's own code builds it: Z is up, and the azimuth runs from +X, the front, to +Y."""
    azimuth, elevation = math.radians(azimuth), math.radians(elevation)
    back = np.array([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)])
    back /= np.linalg.norm(back)
    right = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(back, right), back, back])
    return torch.tensor(pose, dtype=torch.float32).flatten()


def rendered_depth(boxes, camera):
    """Inverse depth [3, H, W] from one camera, by the triangle renderer."""
    solid = blocks(boxes, (1, 1, 1))
    depths = solid.vertices @ camera.viewmats[0, 2, :3].numpy() + float(camera.viewmats[0, 2, 3])
    painted = Solid.painted(solid.vertices, solid.faces, depths[solid.faces, None] / 10)
    depth, covered = (torch.tensor(image[0]) for image in painted.render(camera, supersample=1))
    nearness = torch.where(covered > 0, 1 / depth[..., 0], 0)
    return (nearness / nearness.max()).expand(3, -1, -1)


def embedded(prompts):
    tokenizer, text_encoder = small_models.text_model()
    tokens = tokenizer(prompts, padding="max_length", truncation=True, max_length=TOKENS)
    return text_encoder(torch.tensor(tokens.input_ids))[0]


def controlled(unet, controlnet, noisy, timesteps, texts, depth):
    down, middle = controlnet(noisy, timesteps, texts, depth, return_dict=False)
    residuals = {"down_block_additional_residuals": down, "mid_block_additional_residual": middle}
    return unet(noisy, timesteps, texts, **residuals).sample


def train_mvdream(steps=3000):
    unet = small_models.multiview_unet()
    texts = embedded([*(f"{prompt}, 3d asset" for prompt in OBJECTS), NEGATIVE_PROMPT])

    def batch(step):
        azimuths, elevation = 360 * torch.rand(1) + 90 * torch.arange(4), 30 * float(torch.rand(1))
        cameras = orbit(azimuths, elevation, DISTANCE, RESOLUTION // 2)
        background = torch.rand(3)
        images = [_over(solid, cameras, background) for solid in OBJECTS.values()]
        groups = 2 if step % 3 else 3  # static is soon learnt
        latents = torch.cat([latents_of(torch.cat(images)), _static(4)])[: 4 * groups]
        labels = torch.stack([mvdream_camera(azimuth, elevation) for azimuth in azimuths.tolist()])

        def predict(noisy, timesteps):
            labelled = texts[:groups].repeat_interleave(4, 0)
            return unet(noisy, timesteps, labelled, class_labels=labels.repeat(groups, 1)).sample

        return latents, torch.randint(1000, (groups,)).repeat_interleave(4), predict

    _train([unet], batch, steps)
    return unet


def train_controlnet(steps=2000):
    unet, controlnet = small_models.controlled_unet()
    texts = embedded([*COLORS, NEGATIVE_PROMPT])
    rng = np.random.default_rng(0)

    def example():
        boxes = [
            Box(
                prompt="block",
                center=rng.uniform(-0.35, 0.35, 3),
                size=rng.uniform(0.2, 0.6, 3),
                yaw=rng.uniform(0, 90),
            )
            for _ in range(rng.integers(1, 4))
        ]
        camera = orbit(360 * torch.rand(1), rng.uniform(-10, 45), DISTANCE, RESOLUTION)
        return rendered_depth(boxes, camera)

    depths = torch.stack([example()[0] for _ in range(600)])

    def batch(step):
        depth = depths[torch.randint(len(depths), (12,))]
        backgrounds = torch.rand(12, 1, 1, 3)
        colors = torch.tensor(list(COLORS.values())).repeat_interleave(4, 0)[:, None, None]
        scenes = torch.where(depth[:8, ..., None] > 0, colors, backgrounds[:8])
        latents = torch.cat([latents_of(scenes), _static(4)])

        def predict(noisy, timesteps):
            labelled = texts.repeat_interleave(4, 0)
            pictures = depth[:, None].expand(-1, 3, -1, -1)
            return controlled(unet, controlnet, noisy, timesteps, labelled, pictures)

        return latents, torch.randint(1000, (12,)), predict

    _train([unet, controlnet], batch, steps)
    return unet, controlnet


def _over(solid, cameras, background):
    colors, alphas = map(torch.as_tensor, solid.render(cameras))
    return colors + (1 - alphas[..., None]) * background


def _static(count):
    return latents_of(torch.rand(count, SIDE, SIDE, 3))


def _train(networks, batch, steps):
    """Muon for the hidden layers, which needs a third of Adam's steps here, and Adam elsewhere."""
    scheduler = DDPMScheduler(**small_models.BETAS)
    parameters = [parameter for network in networks for parameter in network.parameters()]
    hidden = {each for each in parameters if each.dim() > 1 and min(each.shape[:2]) >= 8}
    momenta = {each: torch.zeros_like(each) for each in parameters if each in hidden}
    adam = torch.optim.Adam([each for each in parameters if each not in hidden], fused=True)
    for step in range(steps):
        latents, timesteps, predict = batch(step)
        noise = torch.randn_like(latents)
        errors = predict(scheduler.add_noise(latents, noise, timesteps), timesteps) - noise
        # Shapes are decided under heavy noise, where an error in the noise is otherwise cheap.
        weights = (1 / scheduler.alphas_cumprod[timesteps]).clamp(max=30)
        (weights * errors.square().mean((1, 2, 3))).mean().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1, foreach=True)

        rate = min((step + 1) / 20, 1.5 * (1 - step / steps), 1)
        adam.param_groups[0]["lr"] = 5e-3 * rate
        adam.step()
        for parameter, momentum in momenta.items():
            direction = parameter.grad.lerp(momentum.lerp_(parameter.grad, 0.1), 0.9)
            parameter.data.sub_(_orthogonalised(direction), alpha=0.02 * rate)
        for parameter in parameters:
            parameter.grad = None


def _orthogonalised(direction):
    """By Newton-Schulz, as torch's Muon does, but for convolutions too and in float32."""
    matrix = direction.flatten(1) / direction.norm().clamp(min=1e-12)
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = matrix.T if tall else matrix
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return (matrix.T if tall else matrix).reshape_as(direction)
