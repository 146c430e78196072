<?xml version='1.0' encoding='utf-8'?>
<robot name="human">
  <link name="human">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="human/human_torso.obj" />
      </geometry>
      <material name="human_torso">
        <color rgba="0.58 0.56 0.68 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_torso.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_right_arm.obj" />
      </geometry>
      <material name="human_right_arm">
        <color rgba="0.58 0.56 0.68 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_right_arm.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_right_hand.obj" />
      </geometry>
      <material name="human_right_hand">
        <color rgba="0.78 0.6 0.48 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_right_hand.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_left_arm.obj" />
      </geometry>
      <material name="human_left_arm">
        <color rgba="0.58 0.56 0.68 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_left_arm.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_left_hand.obj" />
      </geometry>
      <material name="human_left_hand">
        <color rgba="0.78 0.6 0.48 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_left_hand.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_head.obj" />
      </geometry>
      <material name="human_head">
        <color rgba="0.78 0.6 0.48 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_head.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_hair.obj" />
      </geometry>
      <material name="human_hair">
        <color rgba="0.22 0.16 0.13 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_hair.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="human/human_legs.obj" />
      </geometry>
      <material name="human_legs">
        <color rgba="0.27 0.3 0.38 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="human/human_legs.obj" />
      </geometry>
    </collision>
  </link>
</robot>