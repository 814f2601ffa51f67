from delivery.channels.tencent.channel import TencentChannel

__all__ = ["TencentChannel"]
